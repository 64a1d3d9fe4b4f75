#pragma once

#include <functional>
#include <list>
#include <map>
#include <mutex>

namespace gfxcheck {

// Shares a limited amount among its holders. When it is used up, those that have held theirs longest are
// evicted. Several threads may use it at once.
class EvictionQueue {
public:
  explicit EvictionQueue(size_t limit) : limit_(limit) {}

  // This replaces what the holder had, and makes it the newest.
  void hold(const void* holder, size_t amount, std::function<void()> evict) {
    release(holder);
    std::list<Share> evicted;
    {
      const std::scoped_lock lock(mutex_);
      while (!shares_.empty() && total_ + amount > limit_) {
        total_ -= shares_.front().amount;
        places_.erase(shares_.front().holder);
        evicted.splice(evicted.end(), shares_, shares_.begin());
      }
      total_ += amount;
      places_[holder] = shares_.insert(shares_.end(), {holder, amount, std::move(evict)});
    }
    for (const Share& share : evicted) {
      share.evict();
    }
  }

  void release(const void* holder) {
    const std::scoped_lock lock(mutex_);
    if (const auto place = places_.find(holder); place != places_.end()) {
      total_ -= place->second->amount;
      shares_.erase(place->second);
      places_.erase(place);
    }
  }

private:
  struct Share {
    const void* holder;
    size_t amount;
    std::function<void()> evict;
  };

  size_t limit_;
  size_t total_ = 0;
  std::mutex mutex_;
  std::list<Share> shares_;
  std::map<const void*, std::list<Share>::iterator> places_;
};

}  // namespace gfxcheck
