#include "support/http.hpp"

#include <cstring>
#include <exception>
#include <list>
#include <memory>

#include <curl/curl.h>

#include "support/interrupt.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr size_t reply_limit = size_t{256} << 20U;

class Transfer {
public:
  // Returns false to refuse the data.
  using Receiver = std::function<bool(std::string_view)>;

  Transfer(const std::string& url, Receiver receiver) : receiver_(std::move(receiver)) {
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, "gfxcheck");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, 30L);
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_PRIVATE, this);
    set(CURLOPT_HEADERFUNCTION, &Transfer::receive_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_MAXREDIRS, 10L);
    if (const auto certificates = trusted_certificates()) {
      set(CURLOPT_CAINFO, certificates->string().c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
  }

  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(handle(), option, value);
  }

  void set_token(const std::string& token) {
    if (!token.empty()) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, token.c_str());
    }
  }

  void add_header(const std::string& line) {
    sent_headers_.reset(curl_slist_append(sent_headers_.release(), line.c_str()));
    set(CURLOPT_HTTPHEADER, sent_headers_.get());
  }

  CURL* handle() const { return handle_.get(); }

  long status() const {
    long code = 0;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  std::optional<CURLcode> result;
  std::exception_ptr failure;
  // Of the last reply, if there were redirects.
  std::map<std::string, std::string> headers;

private:
  static size_t receive_header(char* data, size_t /*size*/, size_t count, void* self) {
    auto& known = static_cast<Transfer*>(self)->headers;
    const std::string_view line(data, count);
    if (line.starts_with("HTTP/")) {
      known.clear();
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      known[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return count;
  }

  static size_t receive(char* data, size_t /*size*/, size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      return transfer.receiver_({data, count}) ? count : 0;
    } catch (...) {
      transfer.failure = std::current_exception();
      return 0;
    }
  }

  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> sent_headers_{nullptr, curl_slist_free_all};
  Receiver receiver_;
};

void perform(std::list<Transfer>& transfers, const std::function<bool()>& keep_waiting) {
  const auto release = [&](CURLM* multi) {
    for (const Transfer& transfer : transfers) {
      curl_multi_remove_handle(multi, transfer.handle());
    }
    curl_multi_cleanup(multi);
  };
  const std::unique_ptr<CURLM, decltype(release)> multi(curl_multi_init(), release);
  for (const Transfer& transfer : transfers) {
    curl_multi_add_handle(multi.get(), transfer.handle());
  }
  int running = 0;
  while (curl_multi_perform(multi.get(), &running) == CURLM_OK && running > 0 && keep_waiting()) {
    throw_if_interrupted();
    curl_multi_poll(multi.get(), nullptr, 0, 50, nullptr);
  }
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi.get(), &left)) {
    Transfer* transfer = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    transfer->result = message->data.result;
    if (transfer->failure) {
      std::rethrow_exception(transfer->failure);
    }
  }
}

// Giving libcurl a list makes it ignore the user's own, and it takes "*" only alone.
std::string hosts_without_proxy() {
  const std::string users =
      environment_variable("no_proxy").value_or(environment_variable("NO_PROXY").value_or(""));
  return users == "*" ? users : "localhost,127.0.0.1,::1," + users;
}

struct Attempt {
  CURLcode result = CURLE_OK;
  long status = 0;
  uint64_t size_before = 0;
  uint64_t size = 0;
};

// Only a strong tag, or a date, may stand in If-Range.
std::string validator_in(std::map<std::string, std::string>& headers) {
  return headers["etag"].starts_with('"') ? headers["etag"] : headers["last-modified"];
}

Attempt download_rest(const Download& request, const fs::path& path) {
  constexpr size_t longest_validator = 1000;
  const fs::path validator_file = path.parent_path() / "validator";
  const std::string validator = read_tail(validator_file, longest_validator);
  const uint64_t held = !validator.empty() && fs::exists(path) ? fs::file_size(path) : 0;
  Attempt attempt{.size_before = held, .size = held};
  std::ofstream file;
  std::list<Transfer> transfers;
  Transfer& transfer = transfers.emplace_back(request.url, [&](std::string_view data) {
    if (!file.is_open()) {
      const bool goes_on = transfers.front().status() == 206;
      attempt.size = goes_on ? held : 0;
      file.open(path, std::ios::binary | (goes_on ? std::ios::app : std::ios::trunc));
      write_file(validator_file, bytes_of(validator_in(transfers.front().headers)));
    }
    if (!(file << data << std::flush)) {
      throw trouble("cannot write {}: {}. Check the folder's permissions and free space.", path.string(),
                    std::strerror(errno));
    }
    return (attempt.size += data.size()) <= request.byte_limit;
  });
  if (held > 0) {
    transfer.set(CURLOPT_RANGE, fmt::format("{}-", held).c_str());
    transfer.add_header("If-Range: " + validator);
  }
  transfer.set_token(request.bearer_token);
  transfer.set(CURLOPT_FOLLOWLOCATION, 1L);
  transfer.set(CURLOPT_FAILONERROR, 1L);
  transfer.set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(request.byte_limit));
  transfer.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  transfer.set(CURLOPT_LOW_SPEED_TIME, 60L);
  perform(transfers, [] { return true; });
  attempt.result = transfer.result.value_or(CURLE_RECV_ERROR);
  attempt.status = transfer.status();
  if (attempt.status == 416 || (attempt.result == CURLE_OK && !file.is_open())) {
    write_file(path, {});
  }
  return attempt;
}

}  // namespace

std::string percent_encoded(std::string_view text) {
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return encoded.get();
}

bool is_url(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://");
}

std::vector<HttpReply> send_all(const std::vector<HttpRequest>& requests,
                                const std::function<bool()>& keep_waiting) {
  std::vector<HttpReply> replies(requests.size());
  std::list<Transfer> transfers;
  for (const HttpRequest& request : requests) {
    std::string& body = replies[transfers.size()].body;
    Transfer& transfer = transfers.emplace_back(
        request.url, [&body](std::string_view data) { return body.append(data).size() <= reply_limit; });
    transfer.set(CURLOPT_NOPROXY, hosts_without_proxy().c_str());
    transfer.set(CURLOPT_FOLLOWLOCATION, request.follows_redirects ? 1L : 0L);
    if (request.body) {
      transfer.add_header("Content-Type: application/json");
      transfer.set(CURLOPT_POSTFIELDS, request.body->c_str());
    }
    transfer.set_token(request.bearer_token);
  }
  perform(transfers, keep_waiting);

  auto reply = replies.begin();
  for (const Transfer& transfer : transfers) {
    if (transfer.result == CURLE_OK) {
      reply->status = transfer.status();
      reply->headers = transfer.headers;
    } else if (reply->body.size() > reply_limit) {
      reply->body = "the reply is larger than " + human_bytes(reply_limit);
    } else {
      reply->body = transfer.result ? curl_easy_strerror(*transfer.result) : "no reply came in time";
    }
    ++reply;
  }
  return replies;
}

fs::path download(const Download& request, const fs::path& folder) {
  constexpr int most_attempts = 10;
  const auto& [url, token, byte_limit] = request;
  fs::path path = folder / "file";
  fs::create_directories(folder);
  Attempt last;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    last = download_rest(request, path);
    const bool worth_another =
        last.status == 416 || (last.size > last.size_before && last.size <= byte_limit);
    if (last.result == CURLE_OK || !worth_another) {
      break;
    }
  }
  if (last.result == CURLE_FILESIZE_EXCEEDED || last.size > byte_limit) {
    fs::remove(path);
    throw bad_input("{} is larger than the limit of {}. Check the URL, and GFXCHECK_CACHE_GB.", url,
                    human_bytes(byte_limit));
  }
  if (last.result == CURLE_HTTP_RETURNED_ERROR && (last.status >= 500 || last.status == 429)) {
    throw trouble("cannot download {}: the server answered {}. Try again later.", url, last.status);
  }
  if (last.result == CURLE_HTTP_RETURNED_ERROR) {
    throw bad_input("cannot download {}: the server answered {}. Check the URL.", url, last.status);
  }
  if (last.result != CURLE_OK) {
    throw trouble("cannot download {}: {}. Check the network, or download it yourself and give its path.",
                  url, curl_easy_strerror(last.result));
  }
  return path;
}

}  // namespace gfxcheck
