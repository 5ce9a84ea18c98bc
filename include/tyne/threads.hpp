// Threads for loaded models: `tyne::load(path, {.threads = tyne::threads(4)})`.
//
// A layer takes microseconds, which is less than a pool needs to wake a thread. So the pool is only asked for helpers,
// which then watch for parts until none has come for a while. The caller never waits for a helper to arrive: it takes
// back any part that nobody has begun.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <thread>
#include <unsupported/Eigen/CXX11/ThreadPool>
#include <utility>
#include <vector>

#include "tyne/kernels/buffers.hpp"
#include "tyne/runtime/team.hpp"

namespace tyne {

/// Hands a task to a pool, which must run it on another thread, sooner or later.
using Submit = std::function<void(std::function<void()>)>;

inline constexpr int max_threads = 256;

namespace detail {

/// Where the caller and one helper meet. A helper that has been called keeps it alive.
class alignas(kernels::alignment) Seat : public std::enable_shared_from_this<Seat> {
 public:
  void offer(Team::Job job, kernels::Part part, const Submit& submit) {
    job_ = job;
    part_ = part;
    state_.store(State::offered, std::memory_order_release);
    if (is_taken_.load(std::memory_order_acquire)) return;
    is_taken_.store(true, std::memory_order_relaxed);
    for_helper_ = shared_from_this();
    // A task of one pointer fits inside a std::function, so a run allocates nothing.
    submit([this] { std::exchange(for_helper_, {})->help(); });
  }

  /// Does the part that is on offer, if any.
  bool try_to_work() {
    State expected = State::offered;
    if (state_.load(std::memory_order_relaxed) != expected) return false;
    if (!state_.compare_exchange_strong(expected, State::working, std::memory_order_acquire)) return false;
    job_(part_);
    state_.store(State::idle, std::memory_order_release);
    return true;
  }

  void wait() const {
    while (state_.load(std::memory_order_acquire) != State::idle) std::this_thread::yield();
  }

 private:
  enum class State : std::uint8_t { idle, offered, working };

  /// About half a millisecond: enough to outlast a layer that is not shared, and the gap between runs in a row. It is
  /// a count, not a time, so that a helper that was woken on the caller's own core stays until the system moves it.
  static constexpr int patience = 1000;

  void help() {
    for (int idle = 0; idle < patience; idle = try_to_work() ? 0 : idle + 1) std::this_thread::yield();
    is_taken_.store(false, std::memory_order_release);
  }

  std::atomic<State> state_ = State::idle;
  std::atomic<bool> is_taken_ = false;  ///< a helper is here, or on its way
  Team::Job job_;
  kernels::Part part_;
  std::shared_ptr<Seat> for_helper_;
};

class PooledTeam final : public Team {
 public:
  PooledTeam(int size, Submit submit) : submit_(std::move(submit)), seats_(size - 1) {
    std::ranges::generate(seats_, [] { return std::make_shared<Seat>(); });
  }

  [[nodiscard]] int size() const override { return static_cast<int>(seats_.size()) + 1; }

  void share(int parts, Job job) override {
    // Another model has the helpers.
    if (is_busy_.exchange(true, std::memory_order_acquire)) return job({});
    parts = std::min(parts, size());
    // A part keeps to its seat, and so finds its input in that thread's cache.
    for (int part = 1; part < parts; ++part) seats_[part - 1]->offer(job, {part, parts}, submit_);
    job({0, parts});
    for (int part = 1; part < parts; ++part) seats_[part - 1]->try_to_work();
    for (int part = 1; part < parts; ++part) seats_[part - 1]->wait();
    is_busy_.store(false, std::memory_order_release);
  }

 private:
  Submit submit_;
  std::vector<std::shared_ptr<Seat>> seats_;
  std::atomic<bool> is_busy_ = false;
};

}  // namespace detail

/// The caller's thread and `count - 1` of a pool of your own. The count is clamped to `max_threads`.
inline std::shared_ptr<Team> threads(int count, Submit submit) {
  if (count <= 1) return nullptr;
  return std::make_shared<detail::PooledTeam>(std::min(count, max_threads), std::move(submit));
}

/// The caller's thread and `count - 1` new ones, which end with the last model that uses them.
inline std::shared_ptr<Team> threads(int count) {
  if (count <= 1) return nullptr;
  constexpr bool spins = false;
  auto pool = std::make_shared<Eigen::ThreadPool>(std::min(count, max_threads) - 1, spins);
  return threads(count, [pool](std::function<void()> task) { pool->Schedule(std::move(task)); });
}

}  // namespace tyne
