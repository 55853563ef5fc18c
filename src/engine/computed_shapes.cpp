#include "engine/computed_shapes.h"

#include <algorithm>
#include <cstring>

namespace belay::engine {
namespace {

constexpr uint64_t kUnwritten = UINT64_MAX;

struct ReportedShape {
  uint64_t rank;  // bit 31 says that the lengths are 64 bits wide
  uint64_t lengths[8];
};

TensorList computed_outputs(const BoundOperator& bound) {
  TensorList tensors;
  for (const TensorList& list : bound.outputs)
    std::ranges::copy_if(list, std::back_inserter(tensors), &Tensor::shape_is_computed);
  return tensors;
}

Result<TensorType> reported_type(const ReportedShape& reported, const TensorType& room) {
  const uint64_t rank = reported.rank & INT32_MAX;
  if (rank > std::size(reported.lengths)) return error("a rank of {}, and the limit is 8", rank);
  const TensorType type{room.dtype, Shape(reported.lengths, reported.lengths + rank)};
  if (!validate(type.shape) || type.elements() > room.elements())
    return error("the shape [{}], and the output has room for {} elements", fmt::join(type.shape, ","),
                 room.elements());
  return type;
}

}  // namespace

bool reports_shapes(const BoundOperator& bound) {
  return std::ranges::any_of(bound.signature->outputs, &host::Parameter::shape_is_computed);
}

size_t tensor_argument_count(const BoundOperator& bound) {
  return bound.inputs.size() + bound.outputs.size() + (reports_shapes(bound) ? 1 : 0);
}

Result<std::shared_ptr<SharedBuffer>> allocate_shape_report(const BoundOperator& bound) {
  auto report =
      BELAY_TRY(SharedBuffer::allocate("the output shapes", computed_outputs(bound).size() * sizeof(ReportedShape)));
  std::ranges::fill(report->bytes(), static_cast<uint8_t>(kUnwritten));
  return report;
}

void adopt_reported_shapes(Session& session, const BoundOperator& bound, const SharedBuffer& report,
                           const host::Place& entry) {
  const uint8_t* next = report.bytes().data();
  for (const TensorPtr& tensor : computed_outputs(bound)) {
    ReportedShape reported{};
    std::memcpy(&reported, std::exchange(next, next + sizeof(reported)), sizeof(reported));
    if (reported.rank == kUnwritten) {
      session.add(entry, rule::kOutputUnwritten, Severity::kError,
                  "nothing writes the shape of {}, which has OutputShapeDependOnCompute", tensor->label());
    } else if (const auto type = reported_type(reported, tensor->type)) {
      tensor->type = *type;
    } else {
      session.add(entry, rule::kGmOutOfBounds, Severity::kError, "for {} the kernel reports {}", tensor->label(),
                  type.failure().message);
    }
  }
}

}  // namespace belay::engine
