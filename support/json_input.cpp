#include "support/json_input.hpp"

#include <set>
#include <span>
#include <sstream>

#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace gfxcheck {
namespace {

class JsonWalker : public nlohmann::json_sax<ParsedJson> {
public:
  JsonWalker(std::istream& input, const std::string& name, JsonLimits limits,
             const std::function<void(const JsonPlace&)>& on_value)
      : input_(input), name_(name), limits_(limits), on_value_(on_value) {}

  bool null() override { return begin_value(); }
  bool boolean(bool /*value*/) override { return begin_value(); }
  bool number_integer(number_integer_t /*value*/) override { return begin_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return begin_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return begin_value(); }
  bool string(string_t& /*value*/) override { return begin_value(); }
  bool binary(binary_t& /*value*/) override { return begin_value(); }
  bool start_object(size_t /*size*/) override { return enter({.is_list = false}); }
  bool start_array(size_t /*size*/) override { return enter({.is_list = true}); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t& key) override { return add_member(key); }
  bool parse_error(size_t /*offset*/, const std::string& /*token*/,
                   const ParsedJson::exception& /*cause*/) override {
    return false;
  }

private:
  struct Container {
    bool is_list = false;
    size_t members = 0;
    std::set<std::string> keys;
  };

  bool begin_value() {
    return open_.empty() || !open_.back().is_list || add_member(std::to_string(open_.back().members));
  }

  bool add_member(const std::string& key) {
    Container& container = open_.back();
    if (++container.members > limits_.members) {
      throw bad_input("{} has a list of more than {} entries. Check that it is the right file.", name_,
                      limits_.members);
    }
    place_.path.back() = key;
    // The parser reads one character past a number, and that may be the line break.
    place_.offset = static_cast<size_t>(input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)) - 1;
    place_.is_repeated = !container.is_list && !container.keys.insert(key).second;
    on_value_(place_);
    return true;
  }

  bool enter(Container container) {
    begin_value();
    if (open_.size() > limits_.depth) {
      throw bad_input("{} is nested more than {} deep. Check that it is the right file.", name_,
                      limits_.depth);
    }
    open_.push_back(std::move(container));
    place_.path.emplace_back();
    return true;
  }

  bool leave() {
    open_.pop_back();
    place_.path.pop_back();
    return true;
  }

  std::istream& input_;
  const std::string& name_;
  JsonLimits limits_;
  const std::function<void(const JsonPlace&)>& on_value_;
  std::vector<Container> open_;
  JsonPlace place_;
};

}  // namespace

ParsedJson parse_json(std::string_view text, const std::string& name, JsonComments comments) {
  // The parser would take a zero byte for the end of the text.
  if (contains(text, {"\0", 1})) {
    throw bad_input("{} is not JSON: it has a zero byte. Check that it is whole, and saved as UTF-8.", name);
  }
  try {
    // No other file parses a span, so the linker keeps this file's faster copy of the parser.
    const std::span<const char> letters(text);
    return ParsedJson::parse(letters.begin(), letters.end(), nullptr, /*allow_exceptions=*/true,
                             comments == JsonComments::allowed);
  } catch (const ParsedJson::parse_error& error) {
    // Its message is "[ID] parse error at line 1, column 2: CAUSE", and may go on to quote the text.
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    throw bad_input("{} is not JSON, {}. Correct it.", name,
                    message.substr(std::min(message.find("at line"), message.size())));
  } catch (const ParsedJson::out_of_range&) {
    throw bad_input("{} has a number that is too large. Correct it.", name);
  }
}

const ParsedJson& json_at(const ParsedJson& document, const std::string& pointer) {
  static const ParsedJson absent;
  const ParsedJson::json_pointer path(pointer);
  return document.contains(path) ? document.at(path) : absent;
}

std::string text_at(const ParsedJson& document, const std::string& pointer) {
  const ParsedJson& value = json_at(document, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

Words texts_at(const ParsedJson& document, const std::string& pointer) {
  Words texts;
  for (const ParsedJson& item : json_at(document, pointer)) {
    if (item.is_string()) {
      texts.push_back(item.get<std::string>());
    }
  }
  return texts;
}

void walk_json(const std::string& text, const std::string& name, JsonLimits limits,
               const std::function<void(const JsonPlace&)>& on_value) {
  std::istringstream input(text);
  JsonWalker walker(input, name, limits, on_value);
  ParsedJson::sax_parse(input, &walker, ParsedJson::input_format_t::json, /*strict=*/true,
                        /*ignore_comments=*/true);
}

}  // namespace gfxcheck
