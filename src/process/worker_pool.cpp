#include "process/worker_pool.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "engine/isolation.h"

namespace belay::runner {
namespace {

// An exception must not carry the worker back into its parent's code.
[[noreturn]] void be_worker(const Link& link, const WorkerPool::Serve& serve) noexcept {
  settle_child(-1);
  std::signal(SIGINT, SIG_IGN);  // the parent decides what an interrupt means
  while (const auto question = link.receive()) link.send(serve(*question));
  _exit(EXIT_SUCCESS);
}

}  // namespace

WorkerPool::~WorkerPool() {
  for (const Worker& worker : workers_) {
    if (worker.process_id != 0) end_child(worker.process_id);
  }
}

size_t WorkerPool::busy_count() const {
  return std::ranges::count_if(workers_, [](const Worker& worker) { return worker.ticket.has_value(); });
}

Status WorkerPool::start(Worker& worker) {
  auto ends = BELAY_TRY(Link::create_pair());
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) return error("cannot start a child process: {}", std::strerror(errno));
  if (child == 0) be_worker(ends.second, serve_);
  worker.process_id = child;
  worker.link = std::move(ends.first);
  return {};
}

Status WorkerPool::ask(size_t ticket, std::string_view question) {
  Worker& worker = *std::ranges::find_if(workers_, [](const Worker& each) { return !each.ticket; });
  if (worker.process_id == 0) BELAY_TRY(start(worker));
  worker.ticket = ticket;
  worker.link.send(question);  // a worker that has died shows in `wait`
  return {};
}

WorkerPool::Answer WorkerPool::wait() {
  std::vector<pollfd> waiting;
  waiting.reserve(workers_.size());
  for (const Worker& worker : workers_) waiting.push_back({worker.ticket ? worker.link.descriptor() : -1, POLLIN, 0});
  while (poll(waiting.data(), waiting.size(), -1) <= 0) {
  }
  Worker& worker = workers_[std::ranges::find_if(waiting, &pollfd::revents) - waiting.begin()];
  Answer answer{*std::exchange(worker.ticket, std::nullopt), worker.link.receive()};
  if (!answer.reply) end_child(std::exchange(worker.process_id, 0));
  return answer;
}

}  // namespace belay::runner
