import subprocess

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
from torch_npu.utils.cpp_extension import NpuExtension

subprocess.run(["bisheng", "--npu-arch=dav-2201", "-fPIC", "-O2", "-c", "square.asc", "-o", "square.o"], check=True)
extension = NpuExtension("my_ops", ["binding.cpp"], extra_objects=["square.o"], depends=["square.o"])
setup(name="my_ops", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
