#include "machine/device_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "base/arithmetic.h"
#include "check/bounds.h"
#include "check/loud_pattern.h"
#include "exec/execute.h"
#include "machine/own_failure.h"

namespace belay::machine {
namespace {

// More than the system workspace, which the kernel's argument skips.
constexpr uint64_t kGuardBytes = uint64_t{64} << 20;
constexpr uint64_t kAlignmentBytes = 512;
constexpr uint64_t kChunkBytes = uint64_t{64} << 10;
// It lies behind the first chunk, so that what surrounds the data is not repeated with it.
constexpr uint64_t kRepeatedStretchBytes = uint64_t{16} << 20;

bool holds_only(std::span<const uint8_t> bytes, uint8_t value) {
  return std::ranges::all_of(bytes, [=](uint8_t byte) { return byte == value; });
}

constexpr int kReadWrite = PROT_READ | PROT_WRITE;

uint8_t* map_pages(uint8_t* at, uint64_t bytes, int protection, int flags, int file, uint64_t offset_bytes = 0) {
  void* pages = mmap(at, bytes, protection, flags, file, static_cast<off_t>(offset_bytes));
  return pages == MAP_FAILED ? nullptr : static_cast<uint8_t*>(pages);
}

// A file that starts with at least `bytes` of the loud pattern, or -1. One serves the whole process.
int pattern_file(uint64_t bytes) {
  static std::mutex mutex;
  static int file = -1;
  static uint64_t file_bytes = 0;
  const std::lock_guard lock(mutex);
  if (file < 0) file = memfd_create("belay-pattern", MFD_CLOEXEC);
  std::vector<uint8_t> page(file_bytes < bytes ? getpagesize() : 0);
  check::fill_with_loud_pattern(page);
  for (; file >= 0 && file_bytes < bytes; file_bytes += page.size()) {
    if (pwrite(file, page.data(), page.size(), static_cast<off_t>(file_bytes)) != std::ssize(page)) return -1;
  }
  return file;
}

}  // namespace

DeviceBuffer::Layout DeviceBuffer::layout_of(uint64_t bytes) {
  const uint64_t padded_bytes = round_up(check::allocated_bytes(bytes), kAlignmentBytes);
  const uint64_t mapped_bytes = round_up(padded_bytes, getpagesize());
  return {mapped_bytes - padded_bytes, mapped_bytes};  // overruns are the common fault, so the end is next to the guard
}

uint64_t DeviceBuffer::repeatable_bytes(uint64_t bytes) {
  if (bytes <= 4 * kRepeatedStretchBytes) return 0;
  return round_down(bytes - kRepeatedStretchBytes - 2 * kChunkBytes, kRepeatedStretchBytes);
}

DeviceBuffer::DeviceBuffer(std::string name, uint64_t bytes)
    : name_(std::move(name)),
      bytes_(bytes),
      lead_bytes_(layout_of(bytes).lead_bytes),
      mapped_bytes_(layout_of(bytes).mapped_bytes) {}

bool DeviceBuffer::reserve_addresses() {
  uint8_t* guarded =
      map_pages(nullptr, mapped_bytes_ + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (guarded != nullptr) device_pages_ = guarded + kGuardBytes;
  return guarded != nullptr;
}

// One stretch of the pattern is mapped again and again, and the system copies a page when it is written.
bool DeviceBuffer::map_pattern() {
  constexpr uint64_t kStretchBytes = uint64_t{8} << 20;
  const int file = pattern_file(std::min(mapped_bytes_, kStretchBytes));
  if (file < 0) return false;
  for (uint64_t done = 0; done < mapped_bytes_; done += kStretchBytes) {
    if (map_pages(device_pages_ + done, std::min(mapped_bytes_ - done, kStretchBytes), kReadWrite,
                  MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file) == nullptr)
      return false;
  }
  host_pages_ = device_pages_;
  return true;
}

Error DeviceBuffer::allocation_failure() const {
  return own_failure("cannot allocate {} bytes for {}: {}", bytes_, name_, std::strerror(errno));
}

Result<std::shared_ptr<DeviceBuffer>> DeviceBuffer::map(std::string name, uint64_t bytes, int file,
                                                        uint64_t offset_bytes, uint64_t repeated_bytes) {
  std::shared_ptr<DeviceBuffer> buffer(new DeviceBuffer(std::move(name), bytes));
  const auto map_at = [&](uint8_t* at, int flags) {
    uint8_t* pages = map_pages(at, buffer->mapped_bytes_, kReadWrite, MAP_SHARED | flags, file, offset_bytes);
    // Each of these leaves one stretch of the one before.
    for (uint64_t done = kRepeatedStretchBytes; pages != nullptr && done <= repeated_bytes;
         done += kRepeatedStretchBytes) {
      if (map_pages(pages + kChunkBytes + done, buffer->mapped_bytes_ - kChunkBytes - done, kReadWrite,
                    MAP_SHARED | MAP_FIXED, file, offset_bytes + kChunkBytes) == nullptr)
        pages = nullptr;
    }
    return pages;
  };
  if (buffer->reserve_addresses() && map_at(buffer->device_pages_, MAP_FIXED) != nullptr)
    buffer->host_pages_ = map_at(nullptr, 0);
  if (buffer->host_pages_ == nullptr) return buffer->allocation_failure();
  buffer->reset_surroundings();
  return buffer;
}

Result<std::shared_ptr<DeviceBuffer>> DeviceBuffer::allocate(std::string name, uint64_t bytes) {
  const int file = memfd_create("belay-gm", MFD_CLOEXEC);
  auto buffer = ftruncate(file, static_cast<off_t>(layout_of(bytes).mapped_bytes)) == 0
                    ? map(std::move(name), bytes, file, 0)
                    : DeviceBuffer(std::move(name), bytes).allocation_failure();
  ::close(file);
  return buffer;
}

Result<std::shared_ptr<DeviceBuffer>> DeviceBuffer::allocate_for_program(std::string name, uint64_t bytes) {
  std::shared_ptr<DeviceBuffer> buffer(new DeviceBuffer(std::move(name), bytes));
  if (!buffer->reserve_addresses() || !buffer->map_pattern()) return buffer->allocation_failure();
  buffer->reset_surroundings();
  return buffer;
}

DeviceBuffer::~DeviceBuffer() {
  if (host_pages_ != nullptr && host_pages_ != device_pages_) munmap(host_pages_, mapped_bytes_);
  if (device_pages_ != nullptr) munmap(device_pages_ - kGuardBytes, mapped_bytes_ + 2 * kGuardBytes);
}

bool DeviceBuffer::is_near(uint64_t address) const {
  return address - (reinterpret_cast<uint64_t>(device_pages_) - kGuardBytes) < mapped_bytes_ + 2 * kGuardBytes;
}

bool DeviceBuffer::is_mapped(uint64_t address) const {
  return address - reinterpret_cast<uint64_t>(device_pages_) < mapped_bytes_;
}

void DeviceBuffer::protect(int protection) const { mprotect(device_pages_, mapped_bytes_, protection); }

void DeviceBuffer::protect(int protection, uint64_t offset_bytes, uint64_t bytes) const {
  const uint64_t begin = round_down(lead_bytes_ + offset_bytes, getpagesize());
  mprotect(device_pages_ + begin, std::min(lead_bytes_ + offset_bytes + bytes, mapped_bytes_) - begin, protection);
}

void DeviceBuffer::close() const {
  if (!is_closed_.exchange(true)) protect(PROT_NONE);
}

void DeviceBuffer::open() const {
  protect(kReadWrite);
  is_closed_ = false;
}

void DeviceBuffer::fill_on_demand(uint64_t offset_bytes) {
  if (offset_bytes >= bytes_) return;
  if (bytes_ - offset_bytes <= kChunkBytes) return check::fill_with_loud_pattern(host().subspan(offset_bytes));
  pattern_offset_bytes_ = offset_bytes;
  is_chunk_pending_.assign(divide_up(mapped_bytes_, kChunkBytes), 1);
}

void DeviceBuffer::fill_chunks(uint64_t mapped_offset_bytes, uint64_t bytes) const {
  const check::Range pattern{lead_bytes_ + pattern_offset_bytes_, lead_bytes_ + bytes_};
  for (uint64_t chunk = mapped_offset_bytes / kChunkBytes; chunk * kChunkBytes < mapped_offset_bytes + bytes; ++chunk) {
    const std::atomic_ref is_pending(is_chunk_pending_[chunk]);
    if (is_pending == 0) continue;
    const std::lock_guard lock(filling_);
    const check::Range part = pattern.within({chunk * kChunkBytes, (chunk + 1) * kChunkBytes});
    if (is_pending != 0 && !part.empty()) check::fill_with_loud_pattern({host_pages_ + part.begin, part.size()});
    is_pending = 0;
  }
}

void DeviceBuffer::wipe() {
  madvise(host_pages_, mapped_bytes_, MADV_REMOVE);
  is_chunk_pending_.clear();
}

void DeviceBuffer::prefault() const {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which the headers of old systems lack
  madvise(host_pages_, mapped_bytes_, kPopulateWrite);
}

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
