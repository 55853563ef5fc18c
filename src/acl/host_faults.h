// Reports the host's use of device pointers, which on a chip is a segmentation fault.
#pragma once

namespace belay::acl {

// From now on a fault in locked device memory is a finding. Other faults go to the handler that the program had.
void watch_for_host_faults();

// A system call has refused this memory. If it is the device's, this reports that and ends the program.
void blame_refused_memory(const char* function, const void* pointer);

}  // namespace belay::acl
