#include "host/gpu_lock.hpp"

#include <chrono>

#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

fs::path file_for(const std::string& gpu, const char* ending) {
  const fs::path folder = environment_variable("GFXCHECK_LOCK_DIR").value_or(machine_wide_folder().string());
  return folder / ("gfxcheck-" + gpu + ending);
}

std::shared_ptr<FileLock> open_for_all_users(const fs::path& file) {
  try {
    return std::make_shared<FileLock>(file);
  } catch (const Error& error) {
    throw trouble("{} Or set GFXCHECK_LOCK_DIR to another folder.", error.what());
  }
}

}  // namespace

// A run's place in the queue for one GPU is a file that it keeps locked. The file's name has the time of
// asking, so the names sort as the queue does. Only the GPU's own lock keeps two runs apart.
class GpuLocks::Turn {
public:
  explicit Turn(const std::string& gpu)
      : gpu_(gpu),
        queue_(file_for(gpu, ".turn.").string()),
        ticket_(fmt::format("{}{:020}.{}.{}", queue_,
                            std::chrono::system_clock::now().time_since_epoch().count(), own_process_id(),
                            slug(user_names().front()))),
        lock_(open_for_all_users(file_for(gpu, ".lock"))),
        ticket_lock_(open_for_all_users(ticket_)) {
    ticket_lock_->take();
  }
  ~Turn() {
    lock_.reset();
    ticket_lock_.reset();
    remove_ticket(ticket_);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  void await(const std::function<void(const std::string&)>& on_wait) const {
    const std::vector<fs::path> ahead = tickets_ahead();
    if (ahead.empty() && lock_->try_take()) {
      return;
    }
    on_wait(fmt::format("Waiting for another gfxcheck to finish with the device ({}).{}", gpu_,
                        holder_among(ahead)));
    for (const fs::path& ticket : ahead) {
      FileLock(ticket).take(FileLock::Mode::shared);
      remove_ticket(ticket);
    }
    lock_->take();
  }

private:
  static void remove_ticket(const fs::path& ticket) {
    std::error_code another_users;
    fs::remove(ticket, another_users);
  }

  std::vector<fs::path> tickets_ahead() const {
    std::vector<fs::path> ahead;
    for (const fs::path& file : list_folder(ticket_.parent_path())) {
      if (!file.string().starts_with(queue_) || file >= ticket_) {
        continue;
      }
      // A run that was killed leaves its ticket, but not its lock.
      if (FileLock(file).try_take(FileLock::Mode::shared)) {
        remove_ticket(file);
      } else {
        ahead.push_back(file);
      }
    }
    return ahead;
  }

  std::string holder_among(const std::vector<fs::path>& ahead) const {
    Words fields = split(ahead.empty() ? "" : ahead.front().string().substr(queue_.size()), ".");
    if (fields.size() < 2) {
      return "";
    }
    const std::string user = join({fields.begin() + 2, fields.end()}, ".");
    return fmt::format(
        " Process {}{} has it.{}", fields[1], user.empty() ? "" : " of the user " + user,
        ahead.size() > 1 ? fmt::format(" This run is number {} in the queue.", ahead.size()) : "");
  }

  std::string gpu_;
  // The start of every ticket's path.
  std::string queue_;
  fs::path ticket_;
  std::shared_ptr<FileLock> lock_;
  std::shared_ptr<FileLock> ticket_lock_;
};

GpuLocks::GpuLocks(const std::set<std::string>& gpus,
                   const std::function<void(const std::string& sentence)>& on_wait) {
  thread_local std::map<std::string, std::weak_ptr<Turn>> of_this_thread;
  for (const std::string& gpu : gpus) {
    std::shared_ptr<Turn>& turn = held_.emplace_back(of_this_thread[gpu].lock());
    if (!turn) {
      of_this_thread[gpu] = turn = std::make_shared<Turn>(gpu);
      turn->await(on_wait);
    }
  }
}

void mark_as_hung(const std::string& gpu) {
  open_for_all_users(file_for(gpu, ".hung"));
}

bool is_marked_as_hung(const std::string& gpu) {
  return fs::exists(file_for(gpu, ".hung"));
}

void clear_hung_mark(const std::string& gpu) {
  // Then the GPU is only asked once more than it need be.
  std::error_code another_users;
  fs::remove(file_for(gpu, ".hung"), another_users);
}

}  // namespace gfxcheck
