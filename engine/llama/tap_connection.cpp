#include "engine/llama/tap_connection.hpp"

#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

constexpr int32_t longest_text = 1 << 20;

Command with_tap(Command command) {
  const fs::path folder = executable_path().parent_path().parent_path() / GFXCHECK_TAP_DIR;
  if (!fs::exists(folder / GFXCHECK_TAP_NAME)) {
    throw trouble("{} is missing from {}. Install gfxcheck again.", GFXCHECK_TAP_NAME, folder.string());
  }
  // The loader ignores a preload path with a space in it, but its search path may have one.
  prepend_to_list(command.environment, "LD_LIBRARY_PATH", folder.string());
  prepend_to_list(command.environment, "LD_PRELOAD", GFXCHECK_TAP_NAME);
  command.channel_variable = tap::channel_variable;
  return command;
}

}  // namespace

TapConnection::TapConnection(Command command, Patience patience)
    : process_(with_tap(std::move(command)), patience) {}

bool TapConnection::send(tap::Request request, std::initializer_list<int32_t> numbers, Bytes rest) {
  ByteWriter message;
  message.write(request);
  message.append(std::as_bytes(std::span(numbers)));
  message.append(rest);
  return process_.watched().write(message.bytes());
}

std::optional<int32_t> TapConnection::read_number() {
  int32_t number = 0;
  return process_.watched().read(std::as_writable_bytes(std::span(&number, 1))) ? std::optional(number)
                                                                                : std::nullopt;
}

std::optional<std::vector<TapConnection::Line>> TapConnection::read_lines() {
  const std::optional<int32_t> size = read_number();
  if (!size || *size < 0 || *size > longest_text) {
    return std::nullopt;
  }
  std::string text(*size, '\0');
  if (!process_.watched().read(std::as_writable_bytes(std::span(text)))) {
    return std::nullopt;
  }
  std::vector<Line> lines;
  for (const std::string& line : split(text, "\n")) {
    constexpr size_t most_fields = 5;
    lines.push_back(split(line, "\t"));
    lines.back().resize(most_fields);
  }
  return lines;
}

std::optional<int32_t> TapConnection::decode(std::span<const tap::Entry> entries) {
  return send(tap::Request::decode, {static_cast<int32_t>(entries.size())}, std::as_bytes(entries))
             ? read_number()
             : std::nullopt;
}

bool TapConnection::read_row(std::span<float> logits) {
  return process_.watched().read(std::as_writable_bytes(logits));
}

std::optional<int32_t> TapConnection::remove(const step::Forget& range) {
  return send(tap::Request::remove, {range.sequence, range.first, range.end}) ? read_number() : std::nullopt;
}

std::optional<int32_t> TapConnection::clear() {
  return send(tap::Request::clear, {}) ? read_number() : std::nullopt;
}

std::optional<std::vector<TapConnection::Line>> TapConnection::tally() {
  return send(tap::Request::tally, {}) ? read_lines() : std::nullopt;
}

}  // namespace gfxcheck::llama
