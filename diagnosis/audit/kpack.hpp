// TheRock's split of GPU code out of a binary. The binary keeps a MessagePack reference, with its
// own name and the paths of archives:
//
//   archive = "KPAK" version:u32 index_offset:u64 code* index
//   index   = MessagePack: {"gfx_arches": [TARGET...], "toc": {"NAME#BUNDLE": {TARGET: ...}}}
#pragma once

#include "diagnosis/audit/bundle.hpp"
#include "support/files.hpp"

namespace gfxcheck::audit {

struct KpackCode {
  // One empty bundle if no archive has code for the binary.
  std::vector<Bundle> bundles;
  // Where it looks, relative to itself. @GFXARCH@ stands for a target.
  std::vector<std::string> search_paths;
};

// Archives outside `boundary` don't count, unless that is empty.
KpackCode read_kpack_code(const FileView& reference, const fs::path& binary, const fs::path& boundary);

// Each bundle's targets, for the binary of that name.
std::map<std::string, std::vector<GfxTarget>> read_kpack_index(const FileView& archive,
                                                               std::string_view name);

}  // namespace gfxcheck::audit
