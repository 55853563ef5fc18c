// Which elements of PyTorch's tensors are undefined, as its own operators move them and use them.
#include <algorithm>
#include <limits>

#include "acl/runtime.h"
#include "base/arithmetic.h"
#include "belay/abi/program/tensors.h"

namespace belay::tensors {
namespace {

using acl::ApiCall, acl::Memory, check::Origin;

// What a label stands for.
struct Cause {
  Origin origin;  // it has no line if no kernel has written the element
  const char* tensor;
  acl::Allocation::LastKernel kernel;

  bool is_like(const Cause& other) const {
    return tensor == other.tensor && kernel.name == other.kernel.name && origin.kind == other.origin.kind &&
           origin.api == other.origin.api && origin.is_doubtful == other.origin.is_doubtful &&
           check::is_same_line(origin.where, other.origin.where);
  }
};

thread_local std::vector<Cause> causes;

Label label_of(const Cause& cause) {
  const auto known = std::ranges::find_if(causes, [&](const Cause& other) { return cause.is_like(other); });
  if (known != causes.end()) return static_cast<Label>(known - causes.begin() + 1);
  if (causes.size() < std::numeric_limits<Label>::max()) causes.push_back(cause);
  return static_cast<Label>(causes.size());
}

// A span that `open` has taken.
struct Place {
  explicit Place(Span span) : memory(call->memory_near(span.storage)) {
    const uint64_t base_bytes = static_cast<const uint8_t*>(span.storage) - memory->first();
    offsets = {base_bytes + span.begin, base_bytes + span.end};
  }

  std::vector<check::Contents::Stretch> undefined() const {
    if (call->console.checks == check::Level::kOff) return {};
    return memory->contents.undefined_in(offsets);
  }

  ApiCall call{"torch_npu"};
  Memory memory;
  check::Range offsets;
};

// It stays in the origin while copies and other kernels pass the elements on.
const char* blame_for(const acl::Allocation::LastKernel& kernel) {
  if (kernel.name == nullptr) return "a copy of what nothing has written";
  return check::lasting_copy(fmt::format("a copy of what the kernel {} has left unwritten", kernel.name).c_str());
}

Finding unwritten(const Cause& cause, std::string_view use) {
  const acl::Allocation::LastKernel& kernel = cause.kernel;
  Finding finding = Finding::at(kernel.where, rule::kUninitializedUse, Severity::kWarning,
                                fmt::format("{} of {}, which nothing has written", use, cause.tensor));
  finding.hint = "torch.empty gives undefined memory; write it first, or use torch.zeros";
  if (kernel.name == nullptr) return finding;
  if (std::string_view(cause.origin.api) != blame_for(kernel)) {
    finding.message = fmt::format("{} of {}, which the kernel {} has left undefined", use, cause.tensor, kernel.name);
    finding.notes = {{fmt::format("they come from {}", cause.origin.api)}};
    return finding;
  }
  finding.message = fmt::format("{} of {}, which the kernel {} has left unwritten", use, cause.tensor, kernel.name);
  finding.notes = {{"the first are " + cause.origin.place()}};
  finding.hint =
      "if they are results, look for a remainder that the kernel or its tiling drops; only if they are padding, slice "
      "them off or allocate with torch.zeros";
  return finding;
}

}  // namespace

bool is_defined(Span span) { return Place(span).undefined().empty(); }

void define(Span span) {
  const Place place(span);
  place.memory->contents.define(place.offsets);
}

void forget_labels() { causes.clear(); }

void read_labels(Span span, uint64_t element_bytes, Label* labels) {
  const Place place(span);
  const char* name = check::lasting_copy(place.memory->name().c_str());
  const char* blame = blame_for(place.memory->last_kernel);
  for (const auto& [offsets, origin] : place.undefined()) {
    const Origin never_written{.api = blame, .addresses = offsets, .global_name = name};
    std::fill(labels + (offsets.begin - place.offsets.begin) / element_bytes,
              labels + divide_up(offsets.end - place.offsets.begin, element_bytes),
              label_of({origin.value_or(never_written), name, place.memory->last_kernel}));
  }
}

void write_labels(Span span, uint64_t element_bytes, const Label* labels) {
  const Place place(span);
  const Label* const end = labels + place.offsets.size() / element_bytes;
  for (const Label* run = labels; run != end;) {
    const Label label = *run;
    const Label* next = std::find_if(run, end, [=](Label other) { return other != label; });
    const check::Range offsets{place.offsets.begin + (run - labels) * element_bytes,
                               place.offsets.begin + (next - labels) * element_bytes};
    run = next;
    if (label == kDefined) place.memory->contents.define(offsets);
    if (label == kDefined || label == kUnchanged) continue;
    const Cause& cause = causes.at(label - 1);
    place.memory->contents.spoil(offsets, cause.origin);
    if (cause.kernel.name != nullptr) place.memory->last_kernel = cause.kernel;
  }
  place.memory->contents.remember_values();
}

void warn_of_undefined(Label label, uint64_t element_count, const char* use) {
  const ApiCall call("torch_npu");
  const Cause& cause = causes.at(label - 1);
  const Origin& origin = cause.origin;
  if (cause.kernel.has_failed || acl::has_had_its_error(origin)) return;
  const std::string elements = fmt::format("{} {} element{}", use, element_count, element_count == 1 ? "" : "s");
  if (origin.where.line == 0) return call->console.show(unwritten(cause, elements));
  check::Reporter reporter([&](const Finding& finding) { call->console.show(finding); });
  const auto tell = [&] {
    return fmt::format("{} of {}, where the kernel {} has stored undefined values", elements, cause.tensor,
                       cause.kernel.name == nullptr ? "before" : cause.kernel.name);
  };
  report_use(reporter, origin, origin.where, Severity::kWarning, tell);
}

}  // namespace belay::tensors
