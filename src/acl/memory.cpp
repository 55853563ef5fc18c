// Allocations, and copies between them.

#include <cstdlib>
#include <cstring>

#include "acl/acl_rt.h"
#include "acl/host_faults.h"
#include "acl/runtime.h"
#include "base/arithmetic.h"

namespace belay::acl {
namespace {

constexpr size_t kHostAlignmentBytes = 64;
constexpr uint64_t kAssumedHbmBytes = uint64_t{32} << 30;  // for a SoC whose table row gives none

uint64_t free_bytes(const Runtime& runtime) {
  uint64_t used_bytes = 0;
  for (const auto& [first, memory] : runtime.device_memory)
    used_bytes += memory->life == Allocation::Life::kLive ? memory->bytes() : 0;
  return capacity_bytes(runtime.soc()) - std::min(used_bytes, capacity_bytes(runtime.soc()));
}

// Rows of bytes. A fill has no source.
struct Transfer {
  uint8_t* dst;
  size_t dst_pitch_bytes;
  const uint8_t* src;
  size_t src_pitch_bytes;
  size_t row_bytes;
  size_t rows = 1;
  std::optional<uint8_t> fill;

  size_t reach_bytes(size_t pitch_bytes) const { return (rows - 1) * pitch_bytes + row_bytes; }
};

aclError check_range(const ApiCall& call, const char* verb, const uint8_t* pointer, size_t bytes, bool on_device) {
  const auto* first = static_cast<const uint8_t*>(call->allocation_of(pointer));
  const Memory memory = call->memory_near(pointer);
  if (memory == nullptr && on_device) {
    return call.fail(ACL_ERROR_INVALID_PARAM, rule::kGmOutOfBounds, Severity::kError,
                     fmt::format("{} device memory that was never allocated, or has been freed", verb));
  }
  if (first == nullptr) return ACL_SUCCESS;
  const size_t allocation_bytes = memory != nullptr ? memory->bytes() : call->host_memory.at(first);
  const auto fits = [&](size_t limit_bytes) {
    return pointer >= first && bytes <= limit_bytes && pointer <= first + limit_bytes - bytes;
  };
  if (fits(allocation_bytes)) return ACL_SUCCESS;
  const bool in_slack = fits(check::allocated_bytes(allocation_bytes));
  return call.fail(in_slack ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM, rule::kGmOutOfBounds,
                   in_slack ? Severity::kWarning : Severity::kError,
                   fmt::format("{} bytes {} to {} of {}, which has {}", verb, pointer - first,
                               static_cast<int64_t>(pointer - first + bytes),
                               memory != nullptr ? memory->name() : "a host allocation", allocation_bytes));
}

aclError check_ranges(const ApiCall& call, const Transfer& transfer, aclrtMemcpyKind kind) {
  const bool within_device = kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
  if (const aclError code = check_range(call, "writes", transfer.dst, transfer.reach_bytes(transfer.dst_pitch_bytes),
                                        within_device || kind == ACL_MEMCPY_HOST_TO_DEVICE))
    return code;
  if (transfer.fill) return ACL_SUCCESS;
  return check_range(call, "reads", transfer.src, transfer.reach_bytes(transfer.src_pitch_bytes),
                     within_device || kind == ACL_MEMCPY_DEVICE_TO_HOST);
}

// One end of a transfer, open for as long as this lives if it is device memory.
class End {
 public:
  End(const ApiCall& call, const uint8_t* pointer, size_t reach_bytes) : memory(call->memory_near(pointer)) {
    if (memory != nullptr) access_.emplace(*memory, offsets_of(pointer, reach_bytes));
  }

  check::Range offsets_of(const uint8_t* pointer, size_t bytes) const {
    const auto begin = static_cast<uint64_t>(pointer - memory->first());
    return {begin, begin + bytes};
  }

  Memory memory;

 private:
  std::optional<Allocation::Access> access_;
};

void warn_of_undefined_result(const ApiCall& call, const Allocation& source, const check::Contents::Stretch& stretch) {
  const auto& origin = stretch.origin;
  // A kernel that an error has stopped leaves its results out.
  if (origin ? has_had_its_error(*origin) : call->has_stopped_kernel) return;
  if (origin && origin->kind == check::Origin::Kind::kOutOfRange)
    return report_use(call->once_for_each_line, *origin, call.where, Severity::kWarning, {});
  call->once_for_each_line.explain(call.where, rule::kUninitializedUse, Severity::kWarning, [&](Finding& finding) {
    finding.message =
        fmt::format("{} copies bytes {} to {} of {} to the host, and {}", call.api, stretch.offsets.begin,
                    stretch.offsets.end, source.name(), origin ? "they are undefined" : "nothing has written them");
    finding.hint =
        "if these bytes are results, the kernel has left them out; only if they are padding, clear them or copy fewer";
    if (origin) add_story(finding, *origin);
  });
}

// Moves the bytes, and with them what is known of the undefined ones.
void move_row(const ApiCall& call, const End& to, uint8_t* dst, const End& from, const uint8_t* src, size_t bytes) {
  const bool follows = from.memory != nullptr && call->console.checks != check::Level::kOff;
  const auto undefined = follows ? from.memory->contents.undefined_in(from.offsets_of(src, bytes))
                                 : std::vector<check::Contents::Stretch>();
  std::memmove(dst, src, bytes);
  if (to.memory != nullptr) to.memory->contents.define(to.offsets_of(dst, bytes));
  for (const check::Contents::Stretch& stretch : undefined) {
    if (call->host_memory.contains(static_cast<const uint8_t*>(call->allocation_of(dst))) || to.memory == nullptr) {
      warn_of_undefined_result(call, *from.memory, stretch);
      continue;
    }
    const check::Origin unwritten{
        .api = call.api, .where = call.where, .addresses = stretch.offsets, .global_name = from.memory->name().c_str()};
    const uint8_t* first = from.memory->first() + stretch.offsets.begin;
    to.memory->contents.spoil(to.offsets_of(dst + (first - src), stretch.offsets.size()),
                              stretch.origin.value_or(unwritten));
  }
  if (to.memory != nullptr) to.memory->contents.remember_values();
}

aclError perform(const ApiCall& call, const Transfer& transfer, aclrtMemcpyKind kind) {
  if (const aclError code = check_ranges(call, transfer, kind)) return code;
  const size_t written_bytes = transfer.reach_bytes(transfer.dst_pitch_bytes);
  const End to(call, transfer.dst, written_bytes);
  const End from(call, transfer.src, transfer.reach_bytes(transfer.src_pitch_bytes));
  for (size_t row = 0; row < transfer.rows; ++row) {
    uint8_t* dst = transfer.dst + row * transfer.dst_pitch_bytes;
    if (transfer.fill) {
      std::memset(dst, *transfer.fill, transfer.row_bytes);
      if (to.memory != nullptr) to.memory->contents.define(to.offsets_of(dst, transfer.row_bytes));
    } else {
      move_row(call, to, dst, from, transfer.src + row * transfer.src_pitch_bytes, transfer.row_bytes);
    }
  }
  // Or the next kernel would get the blame for what went into the slack.
  if (to.memory != nullptr && to.offsets_of(transfer.dst, written_bytes).end > to.memory->bytes())
    to.memory->buffer().reset_surroundings();
  return ACL_SUCCESS;
}

// At once, or on `stream`.
aclError start(const ApiCall& call, const Transfer& transfer, aclrtMemcpyKind kind, std::optional<aclrtStream> stream) {
  if (const aclError code = call.require_context()) return code;
  if (transfer.row_bytes == 0 || transfer.rows == 0) return ACL_SUCCESS;
  if (transfer.dst == nullptr || (transfer.src == nullptr && !transfer.fill)) return call.refuse_null();
  if (const size_t room_bytes = std::min(transfer.dst_pitch_bytes, transfer.src_pitch_bytes);
      transfer.row_bytes > room_bytes) {
    return call.refuse(ACL_ERROR_INVALID_PARAM, "is to move {} bytes and is told that {} fit, so it moves none",
                       transfer.row_bytes, room_bytes);
  }
  if (!stream) {
    call.settle(transfer.dst);
    call.settle(transfer.src);
    return perform(call, transfer, kind);
  }
  const auto queue = call->queue(*stream);
  if (queue == nullptr) return call.refuse_handle("a stream");
  if (const aclError code = check_ranges(call, transfer, kind)) return code;
  call->enqueue(*queue, {call.api, call.where, {transfer.dst, transfer.src}, [=, api = call.api, where = call.where] {
                           return perform(ApiCall(api, where), transfer, kind);
                         }});
  // The device cannot reach ordinary host memory, so with that the call returns only when the copy is done.
  const bool is_pageable =
      call->allocation_of(transfer.dst) == nullptr || (!transfer.fill && call->allocation_of(transfer.src) == nullptr);
  if (is_pageable) queue->run_until(queue->enqueued_count());
  return ACL_SUCCESS;
}

Transfer copying(void* dst, size_t dst_pitch_bytes, const void* src, size_t src_pitch_bytes, size_t row_bytes,
                 size_t rows = 1) {
  return {
      static_cast<uint8_t*>(dst), dst_pitch_bytes, static_cast<const uint8_t*>(src), src_pitch_bytes, row_bytes, rows};
}

Transfer filling(void* dst, size_t room_bytes, int32_t value, size_t bytes) {
  return {static_cast<uint8_t*>(dst), room_bytes, nullptr, bytes, bytes, 1, static_cast<uint8_t>(value)};
}

aclError allocate_into(const ApiCall& call, void** pointer, size_t bytes) {
  if (const aclError code = call.require_context()) return code;
  if (pointer == nullptr) return call.refuse_null();
  if (bytes == 0) return call.refuse(ACL_ERROR_INVALID_PARAM, "is asked for 0 bytes, and gives no memory");
  uint8_t* memory = allocate_on_device(
      call, bytes, call->soc().has(arch::kHostsMemory) ? Allocation::Reach::kHostToo : Allocation::Reach::kDeviceOnly);
  return memory == nullptr ? ACL_ERROR_RT_MEMORY_ALLOCATION : call.give(pointer, memory);
}

}  // namespace

uint64_t capacity_bytes(const arch::Soc& soc) { return soc.hbm_bytes != 0 ? soc.hbm_bytes : kAssumedHbmBytes; }

uint8_t* allocate_on_device(const ApiCall& call, size_t bytes, Allocation::Reach reach) {
  if (bytes > free_bytes(*call)) {
    call.refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, "is asked for {} bytes, and {} has {} free", bytes, call->soc().name,
                free_bytes(*call));
    return nullptr;
  }
  const std::string place = fmt::format("{}:{}", fs::path(call.where.file).filename().string(), call.where.line);
  const auto buffer = machine::DeviceBuffer::allocate_for_program(
      call.where.line == 0 ? "a device allocation" : "the memory allocated at " + place, bytes);
  if (!buffer) Console::give_up(buffer.failure().message);
  if (reach == Allocation::Reach::kDeviceOnly) watch_for_host_faults();
  call->device_memory[(*buffer)->device()] = std::make_shared<Allocation>(*buffer, call.where, reach);
  return (*buffer)->device();
}

aclError free_on_device(const ApiCall& call, void* pointer) {
  if (pointer == nullptr) return ApiCall::remember(ACL_ERROR_INVALID_PARAM);
  if (const Memory memory = call->memory_near(pointer); memory != nullptr && memory->is_tensor())
    return call.refuse(ACL_ERROR_INVALID_PARAM, "is given {}, which is PyTorch's to free", memory->name());
  call.settle(pointer);
  if (call->device_memory.erase(static_cast<uint8_t*>(pointer)) != 0) return ACL_SUCCESS;
  return call.refuse(ACL_ERROR_INVALID_PARAM, "is given a pointer that is no device allocation, or has been freed");
}

}  // namespace belay::acl

using namespace belay;
using namespace belay::acl;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate_into(ApiCall(__func__), devPtr, size);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate_into(ApiCall(__func__), devPtr, round_up(size, arch::kBlockBytes));
}

aclError aclrtFree(void* devPtr) { return free_on_device(ApiCall(__func__), devPtr); }

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  const ApiCall call(__func__);
  if (call->soc().has(arch::kHostsMemory)) {
    const aclError code = allocate_into(call, hostPtr, size);
    if (code == ACL_SUCCESS) call->host_memory[static_cast<uint8_t*>(std::memset(*hostPtr, 0, size))] = size;
    return code;
  }
  if (const aclError code = call.require_context()) return code;
  if (hostPtr == nullptr) return call.refuse_null();
  if (size == 0) return call.refuse(ACL_ERROR_INVALID_PARAM, "is asked for 0 bytes, and gives no memory");
  const size_t padded_bytes = round_up(check::allocated_bytes(size), kHostAlignmentBytes);
  void* memory = padded_bytes < size ? nullptr : std::aligned_alloc(kHostAlignmentBytes, padded_bytes);
  if (memory == nullptr) return call.refuse(ACL_ERROR_BAD_ALLOC, "cannot allocate {} bytes", size);
  // The driver hands out fresh pages.
  call->host_memory[static_cast<uint8_t*>(std::memset(memory, 0, padded_bytes))] = size;
  return call.give(hostPtr, memory);
}

aclError aclrtFreeHost(void* hostPtr) {
  const ApiCall call(__func__);
  if (hostPtr == nullptr) return ApiCall::remember(ACL_ERROR_INVALID_PARAM);
  call.settle(hostPtr);
  if (call->host_memory.erase(static_cast<uint8_t*>(hostPtr)) == 0)
    return call.refuse(ACL_ERROR_INVALID_PARAM,
                       "is given a pointer that is not from aclrtMallocHost, or has been freed");
  if (call->device_memory.erase(static_cast<uint8_t*>(hostPtr)) == 0) std::free(hostPtr);
  return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
  const ApiCall call(__func__);
  if (const aclError code = call.require_context()) return code;
  if (const aclError code = call.give(free, free_bytes(*call))) return code;
  return call.give(total, capacity_bytes(call->soc()));
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return start(ApiCall(__func__), copying(dst, destMax, src, count, count), kind, {});
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return start(ApiCall(__func__), copying(dst, destMax, src, count, count), kind, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return start(ApiCall(__func__), copying(dst, dpitch, src, spitch, width, height), kind, {});
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
  return start(ApiCall(__func__), copying(dst, dpitch, src, spitch, width, height), kind, stream);
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return start(ApiCall(__func__), filling(devPtr, maxCount, value, count), ACL_MEMCPY_DEFAULT, {});
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return start(ApiCall(__func__), filling(devPtr, maxCount, value, count), ACL_MEMCPY_DEFAULT, stream);
}
