#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace gfxcheck {

struct HttpRequest {
  std::string url;
  // If set, it is posted as JSON.
  std::optional<std::string> body;
  std::string bearer_token;
  // The token is not passed on to another host.
  bool follows_redirects = false;
};

struct HttpReply {
  // 0 if no reply came. Then `body` says why.
  long status = 0;
  std::string body;
  // By their names in lower case.
  std::map<std::string, std::string> headers;

  bool ok() const { return status >= 200 && status < 300; }
};

bool is_url(std::string_view text);
// For a value in a URL's query.
std::string percent_encoded(std::string_view text);

// Sends all the requests at once. It gives up on those still open when `keep_waiting` says no.
// A reply is at most 256 MB.
std::vector<HttpReply> send_all(const std::vector<HttpRequest>& requests,
                                const std::function<bool()>& keep_waiting);

struct Download {
  std::string url;
  // It is not passed on to another host.
  std::string bearer_token;
  uint64_t byte_limit = 0;
};

// Follows redirects. What a broken download brought stays in `folder`, and the next goes on from
// there if the server shows that the file is the same. Returns the whole file, in that folder.
fs::path download(const Download& request, const fs::path& folder);

}  // namespace gfxcheck
