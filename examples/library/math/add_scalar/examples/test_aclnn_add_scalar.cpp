#include <vector>

#include "acl/acl.h"
#include "aclnn_add_scalar.h"

int main() {
  aclrtStream stream = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);

  std::vector<float> values(100, 2.0f);
  const int64_t length = values.size();
  const size_t bytes = length * sizeof(float);
  void* memory[2] = {};
  aclTensor* tensors[2] = {};
  for (int i = 0; i < 2; ++i) {
    aclrtMalloc(&memory[i], bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    tensors[i] = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, memory[i]);
  }
  aclrtMemcpy(memory[0], bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);

  uint64_t workspaceBytes = 0;
  aclOpExecutor* executor = nullptr;
  aclnnAddScalarGetWorkspaceSize(tensors[0], 0.5, tensors[1], &workspaceBytes, &executor);
  aclnnAddScalar(nullptr, workspaceBytes, executor, stream);
  aclrtSynchronizeStream(stream);
  aclrtMemcpy(values.data(), bytes, memory[1], bytes, ACL_MEMCPY_DEVICE_TO_HOST);

  for (int i = 0; i < 2; ++i) {
    aclDestroyTensor(tensors[i]);
    aclrtFree(memory[i]);
  }
  aclrtDestroyStream(stream);
  aclrtResetDevice(0);
  aclFinalize();
  return values == std::vector<float>(length, 2.5f) ? 0 : 1;
}
