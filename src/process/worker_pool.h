// Child processes that each answer one question at a time, for as long as they live.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "process/child.h"

namespace belay::process {

class WorkerPool {
 public:
  // Runs in a copy of this process, made when a worker is first needed. What it prints is dropped.
  using Serve = std::function<std::string(std::string_view question)>;

  struct Answer {
    size_t ticket;
    std::optional<std::string> reply;  // nothing if the worker died; the next question gets a new one
  };

  WorkerPool(size_t size, Serve serve) : workers_(size), serve_(std::move(serve)) {}

  size_t busy_count() const;
  bool has_room() const { return busy_count() < workers_.size(); }

  // Needs room.
  Status ask(size_t ticket, std::string_view question);
  // Needs a busy worker.
  Answer wait();

 private:
  struct Worker {
    Child child;
    std::optional<size_t> ticket;
  };

  std::vector<Worker> workers_;
  Serve serve_;
};

}  // namespace belay::process
