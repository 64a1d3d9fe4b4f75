#pragma once

#include "diagnosis/audit/package.hpp"
#include "diagnosis/audit/policy.hpp"

namespace gfxcheck::audit {

// Where else a package's libraries may come from.
struct LibraryPlaces {
  // These are as good as the package's own folders: the named ROCm's, or the library path.
  std::vector<fs::path> named;
  // This machine's, which another machine may lack.
  std::vector<fs::path> system;
};

struct Linking {
  Findings findings;
  // The ROCm libraries that it leaves to an installed ROCm or to the driver.
  std::vector<std::string> left_to_rocm;
};

// Follows every needed library as the loader would, and adds those that it finds to the package.
Linking link_libraries(Package& package, const LibraryPlaces& places, const Policy& policy);

}  // namespace gfxcheck::audit
