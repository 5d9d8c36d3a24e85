from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="clamp",
    packages=["clamp"],
    ext_modules=[CUDAExtension("clamp._native", ["clamp/binding.cpp", "clamp/clamp.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
