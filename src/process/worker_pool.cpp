#include "process/worker_pool.h"

#include <poll.h>

#include <algorithm>
#include <csignal>

namespace belay::process {

size_t WorkerPool::busy_count() const {
  return std::ranges::count_if(workers_, [](const Worker& worker) { return worker.ticket.has_value(); });
}

Status WorkerPool::ask(size_t ticket, std::string_view question) {
  Worker& worker = *std::ranges::find_if(workers_, [](const Worker& each) { return !each.ticket; });
  const auto serve_all = [&](const Link& link) {
    std::signal(SIGINT, SIG_IGN);  // the parent decides what an interrupt means
    while (const auto asked = link.receive()) link.send({serve_(asked->front())});
  };
  if (!worker.child.is_started())
    worker.child = BELAY_TRY(Child::fork({Child::kNothing, Child::kNothing, Child::kNothing}, serve_all));
  worker.ticket = ticket;
  worker.child.link.send({question});  // a worker that has died shows in `wait`
  return {};
}

WorkerPool::Answer WorkerPool::wait() {
  std::vector<pollfd> waiting;
  waiting.reserve(workers_.size());
  for (const Worker& worker : workers_)
    waiting.push_back({worker.ticket ? worker.child.link.descriptor() : -1, POLLIN, 0});
  while (poll(waiting.data(), waiting.size(), -1) <= 0) {
  }
  Worker& worker = workers_[std::ranges::find_if(waiting, &pollfd::revents) - waiting.begin()];
  Answer answer{*std::exchange(worker.ticket, std::nullopt)};
  if (const auto reply = worker.child.link.receive()) answer.reply = reply->front();
  if (!answer.reply) worker.child.end();
  return answer;
}

}  // namespace belay::process
