// What the runtime asks of threads. tyne/threads.hpp provides them, so that nobody else pays for them.
#pragma once

#include <concepts>

#include "tyne/kernels/part.hpp"

namespace tyne {

/// Threads that share a kernel's work with the one that runs a model. Any number of models may use one team at once.
class Team {
 public:
  /// Borrows a function of a part.
  class Job {
   public:
    Job() = default;
    template <std::invocable<kernels::Part> Function>
    explicit Job(const Function* function)
        : function_(function),
          call_([](const void* erased, kernels::Part part) { (*static_cast<const Function*>(erased))(part); }) {}

    void operator()(kernels::Part part) const { call_(function_, part); }

   private:
    const void* function_ = nullptr;
    void (*call_)(const void*, kernels::Part) = nullptr;
  };

  virtual ~Team() = default;

  /// With the caller's thread.
  [[nodiscard]] virtual int size() const = 0;

  /// Does the job in at most so many parts, and returns when all are done.
  virtual void share(int parts, Job job) = 0;
};

}  // namespace tyne
