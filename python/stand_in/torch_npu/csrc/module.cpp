// torch_npu._C: what the package cannot ask of PyTorch itself.
#include <pybind11/pybind11.h>

#include <cstring>

#include "backend.h"

namespace py = pybind11;

namespace belay::npu {
namespace {

void add_field(void* fields, const char* key, const char* value) {
  static_cast<py::list*>(fields)->append(py::make_tuple(key, py::bytes(value)));
}

py::bytes random_state() {
  const at::Tensor state = default_generator().get_state();
  return {static_cast<const char*>(state.const_data_ptr()), state.nbytes()};
}

void set_random_state(const std::string& bytes) {
  const at::Tensor state(at::detail::empty_cpu({std::ssize(bytes)}, at::kByte));
  std::memcpy(state.mutable_data_ptr(), bytes.data(), bytes.size());
  default_generator().set_state(state);
}

py::dict properties() {
  int64_t cube_cores = 0;
  int64_t vector_cores = 0;
  int64_t l2_bytes = 0;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  NPU_CHECK_ERROR(aclGetDeviceCapability(0, ACL_DEVICE_INFO_AI_CORE_NUM, &cube_cores));
  NPU_CHECK_ERROR(aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &vector_cores));
  NPU_CHECK_ERROR(aclGetDeviceCapability(0, ACL_DEVICE_INFO_L2_SIZE, &l2_bytes));
  NPU_CHECK_ERROR(aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &total_bytes));
  using py::literals::operator""_a;
  return py::dict("name"_a = aclrtGetSocName(), "total_memory"_a = total_bytes, "free_memory"_a = free_bytes,
                  "cube_core_num"_a = cube_cores, "vector_core_num"_a = vector_cores, "L2_cache_size"_a = l2_bytes);
}

}  // namespace

void deliver_findings() {
  if (!tensors::has_findings()) return;
  const py::gil_scoped_acquire gil;
  py::list fields;
  tensors::take_findings(add_field, &fields);
  py::module_::import("torch_npu._findings").attr("deliver")(fields);
}

}  // namespace belay::npu

PYBIND11_MODULE(_C, module) {
  using namespace belay::npu;
  start_device();
  start_memory();
  module.def("device_count", c10_npu::device_count);
  module.def("current_device", c10_npu::current_device);
  module.def("set_device", c10_npu::set_device);
  module.def("properties", properties);
  module.def("synchronize", c10_npu::device_synchronize, py::call_guard<py::gil_scoped_release>());
  module.def("current_stream", [](c10::DeviceIndex device) { return c10_npu::getCurrentNPUStream(device).id(); });
  module.def("default_stream", [] { return c10_npu::getDefaultNPUStream().id(); });
  module.def("set_stream", [](c10::StreamId id, c10::DeviceIndex device) {
    c10_npu::belay_device().exchangeStream(c10::Stream(c10::Stream::UNSAFE, {kDevice, device}, id));
  });
  module.def("empty_cache", [] {
    belay::tensors::empty_cache();
    deliver_findings();
  });
  module.def("memory_allocated", [] { return memory_usage().bytes; });
  module.def("max_memory_allocated", [] { return memory_usage().peak_bytes; });
  module.def("reset_peak", reset_peak);
  module.def("manual_seed", [](uint64_t seed) { default_generator().set_current_seed(seed); });
  module.def("seed", [] { default_generator().seed(); });
  module.def("initial_seed", [] { return default_generator().current_seed(); });
  module.def("random_state", random_state);
  module.def("set_random_state", set_random_state);
}
