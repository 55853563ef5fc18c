// What the stand-in for torch_npu calls. Nothing here is for authors to call, and all of it may change.
//
// PyTorch may be built for another ABI of the standard library, so only plain types cross.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace belay::tensors {

// From now on, findings wait to be taken. A launch or an aclnn call that leaves some calls `deliver`, which may throw.
// Gives the default stream, which does its work at once.
void* attach(void (*deliver)());

bool has_findings();
// Calls add(state, key, value) for each field. The keys "finding" and "note" begin one, and have its whole text.
void take_findings(void (*add)(void* state, const char* key, const char* value), void* state);

// ---- Memory. It starts undefined.

// Null if the device is full.
void* allocate(uint64_t bytes);
// Gives its size. A launch may still use the memory, as with PyTorch's caching allocator.
uint64_t release(void* memory);
// For findings.
void rename(const void* memory, const char* name);
void empty_cache();

// The host's memory, which a stream may use. Null if there is none.
void* allocate_pinned(uint64_t bytes);
void release_pinned(void* memory);

// ---- PyTorch's own operators, which run on the host

// Some bytes of one storage.
struct Span {
  const void* storage;
  uint64_t begin;
  uint64_t end;
};

enum class Use : uint8_t { kRead, kWrite, kOverwrite };  // the last writes every byte, and reads none

// Before such an operator. Does the work that the stream has been given.
void catch_up(void* stream);
// The address at which the host finds the storage, until `close`. Null if the span is not in device memory.
void* open(Span span, Use use, const char* api);
void close(const void* storage);

// c = a * b, all by rows, with the sums in the order of Belay's cube.
void multiply(float* c, const float* a, const float* b, uint64_t rows, uint64_t depth, uint64_t columns);

bool is_defined(Span span);
void define(Span span);

// A label says why an element is undefined, so that an operator can move the labels as it moves the elements. It holds
// until this thread calls forget_labels.
using Label = int16_t;
constexpr Label kDefined = 0;
constexpr Label kUnchanged = -1;

void forget_labels();
// `labels` has one for each element of the span. Reading sets only those of undefined elements.
void read_labels(Span span, uint64_t element_bytes, Label* labels);
void write_labels(Span span, uint64_t element_bytes, const Label* labels);
// `use` is such as "aten::add computes on".
void warn_of_undefined(Label label, uint64_t element_count, const char* use);

}  // namespace belay::tensors
#pragma GCC visibility pop
