// Streams, events, and the capture of their work as a graph.

#include "acl/acl_rt.h"
#include "acl/runtime.h"

using namespace belay;
using namespace belay::acl;

aclError aclrtCreateStream(aclrtStream* stream) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  return call.give(stream, call->queues.add(std::make_shared<Queue>()));
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  const ApiCall call(__func__);
  const auto queue = call->queues.find(stream);
  if (queue == nullptr) return call.refuse_handle("a stream");
  call->queues.remove(stream);
  return call->wait(*queue);
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  const auto queue = call->queue(stream);
  if (queue == nullptr) return call.refuse_handle("a stream");
  if (queue->capture != nullptr)
    return call.refuse(ACL_ERROR_INVALID_PARAM, "is given a stream that is being captured");
  return call->wait(*queue);
}

// A timeout counts the chip's time, which Belay does not have.
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return aclrtSynchronizeStream(stream);
}

// A program that polls would never end if asking did not do the work.
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  if (const aclError code = aclrtSynchronizeStream(stream)) return code;
  return ApiCall(__func__).give(status, ACL_STREAM_STATUS_COMPLETE);
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  const auto queue = call->queue(stream);
  if (queue == nullptr) return call.refuse_handle("a stream");
  if (fn == nullptr) return call.refuse_null();
  call->enqueue(*queue, {call.api, call.where, {}, [=] {
                           fn(args);
                           return ACL_SUCCESS;
                         }});
  return ACL_SUCCESS;
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  return call.give(event, call->events.add(std::make_shared<Event>()));
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event) {
  const ApiCall call(__func__);
  return call->events.remove(event) ? ACL_SUCCESS : call.refuse_handle("an event");
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  const auto recorded = call->events.find(event);
  const auto queue = call->queue(stream);
  if (recorded == nullptr || queue == nullptr) return call.refuse_handle("an event or a stream");
  const auto time = std::make_shared<Event::Time>();
  call->enqueue(*queue, {call.api, call.where, {}, [time] {
                           *time = Event::Time::clock::now();
                           return ACL_SUCCESS;
                         }});
  *recorded = {queue, queue->enqueued_count(), queue->capture, time};
  return ACL_SUCCESS;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream /*stream*/) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  const auto recorded = call->events.find(event);
  if (recorded == nullptr) return call.refuse_handle("an event");
  *recorded = {};
  return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  auto awaited = call->events.find(event);
  const auto queue = call->queue(stream);
  if (awaited == nullptr || queue == nullptr) return call.refuse_handle("an event or a stream");
  // A graph keeps the order of the calls, in which a record comes before its waits.
  if (awaited->capture != nullptr && awaited->queue->capture == awaited->capture) {
    queue->capture = awaited->capture;
    return ACL_SUCCESS;
  }
  // A later record does not move this wait, unless there has been none yet.
  if (awaited->queue != nullptr) awaited = std::make_shared<Event>(*awaited);
  call->enqueue(*queue, {call.api, call.where, {}, [awaited] {
                           awaited->reach();
                           return ACL_SUCCESS;
                         }});
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  const ApiCall call(__func__);
  const auto awaited = call->events.find(event);
  if (awaited == nullptr) return call.refuse_handle("an event");
  awaited->reach();
  return awaited->queue == nullptr ? ACL_SUCCESS : awaited->queue->failure;
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*timeout*/) {
  return aclrtSynchronizeEvent(event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  if (const aclError code = aclrtSynchronizeEvent(event)) return code;
  return ApiCall(__func__).give(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  const ApiCall call(__func__);
  const auto start = call->events.find(startEvent);
  const auto end = call->events.find(endEvent);
  if (start == nullptr || end == nullptr) return call.refuse_handle("an event");
  for (const auto& event : {start, end}) {
    if (event->queue == nullptr || event->queue->started_count < event->until_count)
      return call.refuse(ACL_ERROR_INVALID_PARAM, "is given an event that has not been recorded and waited for");
  }
  return call.give(ms, std::chrono::duration<float, std::milli>(*end->time - *start->time).count());
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode /*mode*/) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  const auto queue = call->queues.find(stream);
  if (queue == nullptr) return call.refuse_handle("a stream");
  if (queue->capture != nullptr)
    return call.refuse(ACL_ERROR_INVALID_PARAM, "is given a stream that is being captured");
  queue->capture = std::make_shared<Graph>();
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* modelRI) {
  const ApiCall call(__func__);
  const auto queue = call->queue(stream);
  if (queue == nullptr) return call.refuse_handle("a stream");
  if (modelRI != nullptr) *modelRI = queue->capture.get();
  return call.give(status,
                   queue->capture == nullptr ? ACL_MODEL_RI_CAPTURE_STATUS_NONE : ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  const ApiCall call(__func__);
  const auto queue = call->queues.find(stream);
  if (queue == nullptr || queue->capture == nullptr)
    return call.refuse(ACL_ERROR_INVALID_PARAM, "is given a stream that is not being captured");
  const std::shared_ptr<Graph> graph = queue->capture;
  for (const auto& joined : call->queues.all()) {
    if (joined->capture == graph) joined->capture = nullptr;
  }
  return call.give(modelRI, call->graphs.add(graph));
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  const auto graph = call->graphs.find(modelRI);
  const auto queue = call->queue(stream);
  if (graph == nullptr || queue == nullptr) return call.refuse_handle("a model or a stream");
  for (const Work& work : *graph) call->enqueue(*queue, work);
  return ACL_SUCCESS;
}

// The names are C identifiers, so they need no escapes.
aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t /*flags*/) {
  const ApiCall call(__func__);
  const auto graph = call->graphs.find(modelRI);
  if (graph == nullptr) return call.refuse_handle("a model");
  if (path == nullptr) return call.refuse_null();
  std::vector<std::string> tasks;
  for (const Work& work : *graph) tasks.push_back(fmt::format(R"({{"name": "{}"}})", work.name));
  const Status written = write_file(path, {fmt::format("[{}]\n", fmt::join(tasks, ", "))});
  return written ? ACL_SUCCESS : call.refuse(ACL_ERROR_WRITE_FILE, "{}", written.failure().message);
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  const ApiCall call(__func__);
  return call->graphs.remove(modelRI) ? ACL_SUCCESS : call.refuse_handle("a model");
}
