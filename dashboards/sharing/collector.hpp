#pragma once

#include "dashboards/site/site.hpp"
#include "support/http_server.hpp"

namespace gfxcheck {

inline constexpr const char* reports_route = "/api/reports";

struct CollectorOptions {
  fs::path database;
  // Those who give one of these are runners.
  Words tokens;
  // From one address, without a token.
  size_t uploads_a_minute = 0;
  // The address is then the last in X-Forwarded-For.
  bool behind_proxy = false;
  site::Gate gate;
  // The most that the database may hold.
  int64_t storage_bytes = 0;
};

// docs/sharing.md lists its routes.
std::unique_ptr<WebService> make_collector(const CollectorOptions& options);

}  // namespace gfxcheck
