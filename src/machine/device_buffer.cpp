#include "machine/device_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "check/bounds.h"
#include "exec/execute.h"

namespace belay::machine {
namespace {

// More than the system workspace, which the kernel's argument skips.
constexpr uint64_t kGuardBytes = uint64_t{64} << 20;
constexpr uint64_t kAlignmentBytes = 512;

bool holds_only(std::span<const uint8_t> bytes, uint8_t value) {
  return std::ranges::all_of(bytes, [=](uint8_t byte) { return byte == value; });
}

}  // namespace

Result<std::shared_ptr<DeviceBuffer>> DeviceBuffer::allocate(std::string name, uint64_t bytes) {
  std::shared_ptr<DeviceBuffer> buffer(new DeviceBuffer);
  const uint64_t padded_bytes = round_up(check::allocated_bytes(bytes), kAlignmentBytes);
  const uint64_t mapped_bytes = round_up(padded_bytes, getpagesize());
  buffer->name_ = std::move(name);
  buffer->bytes_ = bytes;
  buffer->mapped_bytes_ = mapped_bytes;
  buffer->lead_bytes_ = mapped_bytes - padded_bytes;  // overruns are the common fault, so the end is next to the guard

  const auto map = [](uint8_t* at, uint64_t length, int protection, int flags, int file) {
    void* pages = mmap(at, length, protection, flags, file, 0);
    return pages == MAP_FAILED ? nullptr : static_cast<uint8_t*>(pages);
  };
  constexpr int kReadWrite = PROT_READ | PROT_WRITE;
  const int file = memfd_create("belay-gm", MFD_CLOEXEC);
  bool mapped = file >= 0 && ftruncate(file, static_cast<off_t>(mapped_bytes)) == 0;
  uint8_t* guarded =
      mapped ? map(nullptr, mapped_bytes + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1)
             : nullptr;
  if (guarded != nullptr) {
    buffer->device_pages_ = guarded + kGuardBytes;
    buffer->host_pages_ = map(nullptr, mapped_bytes, kReadWrite, MAP_SHARED, file);
  }
  mapped = buffer->host_pages_ != nullptr &&
           map(buffer->device_pages_, mapped_bytes, kReadWrite, MAP_SHARED | MAP_FIXED, file) != nullptr;
  const int cause = errno;
  close(file);
  if (!mapped) return error("cannot allocate {} bytes for {}: {}", bytes, buffer->name_, std::strerror(cause));

  buffer->reset_surroundings();
  return buffer;
}

DeviceBuffer::~DeviceBuffer() {
  if (host_pages_ != nullptr) munmap(host_pages_, mapped_bytes_);
  if (device_pages_ != nullptr) munmap(device_pages_ - kGuardBytes, mapped_bytes_ + 2 * kGuardBytes);
}

bool DeviceBuffer::is_near(uint64_t address) const {
  return address - (reinterpret_cast<uint64_t>(device_pages_) - kGuardBytes) < mapped_bytes_ + 2 * kGuardBytes;
}

bool DeviceBuffer::is_mapped(uint64_t address) const {
  return address - reinterpret_cast<uint64_t>(device_pages_) < mapped_bytes_;
}

void DeviceBuffer::protect(int protection) const { mprotect(device_pages_, mapped_bytes_, protection); }

void DeviceBuffer::prefault() const { madvise(host_pages_, mapped_bytes_, MADV_POPULATE_WRITE); }

std::span<uint8_t> DeviceBuffer::trailing_margin() const {
  return {host().data() + check::allocated_bytes(bytes_), host_pages_ + mapped_bytes_};
}

std::span<uint8_t> DeviceBuffer::slack() const { return {host().data() + bytes_, trailing_margin().data()}; }

void DeviceBuffer::reset_surroundings() const {
  std::memset(host_pages_, exec::kUndefinedByte, lead_bytes_);
  std::ranges::fill(slack(), 0);
  std::ranges::fill(trailing_margin(), exec::kUndefinedByte);
}

bool DeviceBuffer::is_slack_written() const { return !holds_only(slack(), 0); }

bool DeviceBuffer::is_margin_written() const {
  return !holds_only({host_pages_, lead_bytes_}, exec::kUndefinedByte) ||
         !holds_only(trailing_margin(), exec::kUndefinedByte);
}

}  // namespace belay::machine
