#include "aclnn/values.h"

#include <cstring>

#include "acl/host_pointers.h"
#include "check/loud_pattern.h"

namespace belay::aclnn {
namespace {

using Kind = Argument::Kind;

// A list has members, and anything else a value.
struct Object {
  Kind kind;
  Value value;
  std::vector<const void*> members;
};

// Guarded by the runtime's lock.
acl::Handles<Object>& objects() {
  static auto* all = new acl::Handles<Object>;
  return *all;
}

template <typename Handle>
Handle* create(Object object) {
  const acl::ApiCall call("aclCreate");
  return static_cast<Handle*>(objects().add(std::make_shared<Object>(std::move(object))));
}

template <typename Handle>
Handle* create_on_host(Kind kind, DataType dtype, const void* numbers, uint64_t count) {
  if (numbers == nullptr && count != 0) return nullptr;
  const auto* first = static_cast<const uint8_t*>(numbers);
  return create<Handle>(
      {kind,
       {.type = {dtype, {static_cast<int64_t>(count)}}, .host_bytes = {first, first + size_bytes(dtype, count)}}});
}

// Programs often destroy a list and then its members, so a stale handle gives only a code.
aclnnStatus destroy(const void* handle) {
  const acl::ApiCall call("aclDestroy");
  const auto object = objects().find(handle);
  if (object == nullptr) return handle == nullptr ? ACLNN_SUCCESS : ACLNN_ERR_PARAM_INVALID;
  for (const void* member : object->members) objects().remove(member);
  objects().remove(handle);
  return ACLNN_SUCCESS;
}

bool is_packed(const Shape& shape, const int64_t* strides) {
  int64_t expected = 1;
  for (size_t axis = shape.size(); axis-- > 0; expected *= shape[axis]) {
    if (shape[axis] > 1 && strides[axis] != expected) return false;
  }
  return true;
}

Value converted(const Value& value, DataType dtype) {
  if (!has_values(dtype) || dtype == value.type.dtype) return value;
  Value result{.type = {dtype, value.type.shape}};
  result.host_bytes.resize(result.type.bytes());
  const uint64_t from_parts = part_count(value.type.dtype, 1);
  const uint64_t to_parts = part_count(dtype, 1);
  for (uint64_t i = 0; i < value.type.elements(); ++i) {
    for (uint64_t part = 0; part < std::min(from_parts, to_parts); ++part) {
      store_value(part_type(dtype), result.host_bytes.data(), i * to_parts + part,
                  load_value(part_type(value.type.dtype), value.host_bytes.data(), i * from_parts + part));
    }
  }
  return result;
}

// Calls visit(the allocation, offsets in it, their offset in row-major order) for each unbroken piece.
template <typename Visitor>
Status for_each_piece(const acl::Runtime& runtime, const Value& value, Visitor visit) {
  const TensorType& type = value.type;
  if (type.elements() == 0) return {};
  const acl::Memory memory = runtime.memory_near(value.device);
  if (memory == nullptr) return error("is not in device memory: it has a host pointer, or its memory has been freed");
  std::optional<acl::Allocation::Access> access;
  if (!memory->is_tensor()) access.emplace(*memory);
  const uint64_t piece_bytes = value.strides.empty() ? type.bytes() : size_bytes(type.dtype);
  for (uint64_t piece = 0; piece < type.bytes() / piece_bytes; ++piece) {
    int64_t offset_bytes = value.device - memory->first();
    uint64_t rest = piece;
    for (size_t axis = value.strides.size(); axis-- > 0; rest /= type.shape[axis])
      offset_bytes += static_cast<int64_t>(rest % type.shape[axis] * piece_bytes) * value.strides[axis];
    if (offset_bytes < 0 || offset_bytes + piece_bytes > memory->bytes()) {
      return error("is {}, and takes bytes {} to {} of {}, which has {}", to_string(type), offset_bytes,
                   static_cast<int64_t>(offset_bytes + piece_bytes), memory->name(), memory->bytes());
    }
    const auto begin = static_cast<uint64_t>(offset_bytes);
    visit(*memory, check::Range{begin, begin + piece_bytes}, piece * piece_bytes);
  }
  return {};
}

}  // namespace

bool is_plain_pointer(const acl::Runtime& runtime, const void* pointer) {
  return objects().find(pointer) == nullptr && acl::is_host_memory(runtime, pointer);
}

bool holds_values(const acl::Runtime& runtime, const Value& value) {
  uint64_t defined_bytes = 0;
  const Status visited = for_each_piece(runtime, value, [&](acl::Allocation& memory, check::Range piece, uint64_t) {
    defined_bytes += piece.size();
    for (const auto& stretch : memory.contents.undefined_in(piece)) defined_bytes -= stretch.offsets.size();
  });
  return visited && defined_bytes != 0;
}

bool differs(const acl::Runtime& runtime, const Value& value, std::span<const uint8_t> bytes) {
  bool is_same = true;
  const auto compare = [&](acl::Allocation& memory, check::Range piece, uint64_t offset_bytes) {
    is_same &= std::memcmp(&bytes[offset_bytes], memory.buffer().filled(piece.begin, piece.size()), piece.size()) == 0;
  };
  return for_each_piece(runtime, value, compare) && !is_same;
}

Result<std::vector<Value>> values_of(const Argument& argument) {
  const auto object = objects().find(argument.value);
  if (object == nullptr) return error("was never created, or has been destroyed, or is no descriptor at all");
  if (object->kind != argument.kind) return error("is a descriptor of another kind");
  if (argument.kind != Kind::kTensorList && argument.kind != Kind::kScalarList)
    return std::vector{object->value.is_on_host() ? converted(object->value, argument.only_dtype) : object->value};

  std::vector<Value> values;
  for (const void* handle : object->members) {
    const auto member = objects().find(handle);
    if (member == nullptr) return error("has a member that was never created, or has been destroyed");
    if (argument.kind == Kind::kTensorList) {
      values.push_back(member->value);
    } else if (values.empty()) {
      values.push_back(converted(member->value, argument.only_dtype));
    } else {
      const Value next = converted(member->value, values[0].type.dtype);
      values[0].host_bytes.insert(values[0].host_bytes.end(), next.host_bytes.begin(), next.host_bytes.end());
      ++values[0].type.shape[0];
    }
  }
  return values;
}

Result<std::string> read_value(const acl::Runtime& runtime, const Value& value, std::span<uint8_t> into) {
  std::string undefined_place;
  std::ranges::copy(value.host_bytes, into.begin());
  if (value.is_on_host()) return undefined_place;
  const bool follows = runtime.console.checks != check::Level::kOff;
  BELAY_TRY(for_each_piece(runtime, value, [&](acl::Allocation& memory, check::Range piece, uint64_t offset_bytes) {
    std::memcpy(&into[offset_bytes], memory.buffer().filled(piece.begin, piece.size()), piece.size());
    if (!follows || !undefined_place.empty()) return;
    if (const auto undefined = memory.contents.undefined_in(piece); !undefined.empty()) {
      const check::Range& first = undefined[0].offsets;
      undefined_place = fmt::format("bytes {} to {} of {}", first.begin, first.end, memory.name());
      if (const char* kernel = memory.last_kernel.name) undefined_place += fmt::format(", after the kernel {}", kernel);
    }
  }));
  return undefined_place;
}

Status write_value(const acl::Runtime& runtime, const Value& value, std::span<const uint8_t> bytes) {
  check::Contents result(bytes);
  // Less than a word could equal the pattern by chance.
  if (bytes.size() < sizeof(check::kLoudWord)) result.define({0, bytes.size()});
  return for_each_piece(runtime, value, [&](acl::Allocation& memory, check::Range piece, uint64_t offset_bytes) {
    check::Range rest = check::Range{offset_bytes, offset_bytes + piece.size()}.within({0, bytes.size()});
    const auto write_up_to = [&](uint64_t end) {
      if (rest.begin >= end) return;
      const uint64_t target = piece.begin + (rest.begin - offset_bytes);
      std::memcpy(memory.buffer().filled(target, end - rest.begin), &bytes[rest.begin], end - rest.begin);
      memory.contents.define({target, target + (end - rest.begin)});
    };
    for (const check::Contents::Stretch& unwritten : result.undefined_in(rest)) {
      write_up_to(unwritten.offsets.begin);
      rest.begin = unwritten.offsets.end;
    }
    write_up_to(rest.end);
  });
}

}  // namespace belay::aclnn

using namespace belay;
using namespace belay::aclnn;

aclnnStatus aclnnInit(const char* /*configPath*/) { return ACLNN_SUCCESS; }
aclnnStatus aclnnFinalize() { return acl::ApiCall(__func__)->wait_for_all(); }

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* /*storageDims*/,
                           uint64_t /*storageDimsNum*/, void* tensorData) {
  if (viewDims == nullptr && viewDimsNum != 0) return nullptr;
  Value value{.type = {static_cast<DataType>(dataType), {viewDims, viewDims + viewDimsNum}}};
  if (const Status valid = validate(value.type.shape); !valid) {
    acl::ApiCall(__func__).refuse(ACLNN_ERR_PARAM_INVALID, "gives no tensor: {}", valid.failure().message);
    return nullptr;
  }
  value.device = static_cast<uint8_t*>(tensorData) + offset * size_bits(value.type.dtype) / 8;
  if (format != ACL_FORMAT_UNDEFINED) value.format = static_cast<ge::Format>(format);
  if (stride != nullptr && !is_packed(value.type.shape, stride)) value.strides.assign(stride, stride + viewDimsNum);
  return create<aclTensor>({Kind::kTensor, std::move(value)});
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return create<aclTensorList>({Kind::kTensorList, {}, std::vector<const void*>(value, value + size)});
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  const auto dtype = static_cast<DataType>(dataType);
  if (has_values(dtype)) return create_on_host<aclScalar>(Kind::kScalar, dtype, value, 1);
  acl::ApiCall(__func__).refuse(ACLNN_ERR_PARAM_INVALID, "gives no scalar: Belay does not support {}", name_of(dtype));
  return nullptr;
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return create<aclScalarList>({Kind::kScalarList, {}, std::vector<const void*>(value, value + size)});
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return create_on_host<aclIntArray>(Kind::kArray, DataType::kInt64, value, size);
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return create_on_host<aclFloatArray>(Kind::kArray, DataType::kFloat32, value, size);
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return create_on_host<aclBoolArray>(Kind::kArray, DataType::kBool, value, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy(tensor); }
aclnnStatus aclDestroyTensorList(const aclTensorList* array) { return destroy(array); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy(scalar); }
aclnnStatus aclDestroyScalarList(const aclScalarList* array) { return destroy(array); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy(array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy(array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy(array); }
