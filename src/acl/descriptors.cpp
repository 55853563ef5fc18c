// aclTensorDesc and aclDataBuffer, in which test programs keep their shapes and pointers.
#include "acl/runtime.h"
#include "base/shape.h"

struct aclTensorDesc {
  belay::TensorType type;
  aclFormat format;
};

struct aclDataBuffer {
  void* data;
  size_t bytes;
};

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  if (numDims < 0 || (numDims > 0 && dims == nullptr)) return nullptr;
  return new aclTensorDesc{{static_cast<belay::DataType>(dataType), {dims, dims + numDims}}, format};
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) { delete desc; }

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return desc == nullptr ? ACL_DT_UNDEFINED : static_cast<aclDataType>(desc->type.dtype);
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return desc == nullptr ? ACL_FORMAT_UNDEFINED : desc->format;
}
size_t aclGetTensorDescSize(const aclTensorDesc* desc) { return desc == nullptr ? 0 : desc->type.bytes(); }
size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) { return desc == nullptr ? 0 : desc->type.elements(); }
size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) { return desc == nullptr ? 0 : desc->type.shape.size(); }

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  const belay::acl::ApiCall call(__func__);
  if (index < aclGetTensorDescNumDims(desc)) return call.give(dimSize, desc->type.shape[index]);
  return call.refuse(ACL_ERROR_INVALID_PARAM, "is asked for dimension {} of {}", index, aclGetTensorDescNumDims(desc));
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) { return new aclDataBuffer{data, size}; }
void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return dataBuffer == nullptr ? nullptr : dataBuffer->data;
}
size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) { return dataBuffer == nullptr ? 0 : dataBuffer->bytes; }

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  if (dataBuffer == nullptr) return ACL_ERROR_INVALID_PARAM;
  delete dataBuffer;
  return ACL_SUCCESS;
}
