add_modules_sources()
add_kernel_sources(KERNEL_SRC arch35/add_scalar.cpp COMPUTE_UNITS ascend950 AUTO_SYNC false)
