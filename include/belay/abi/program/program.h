// What a program that launches kernels itself calls. Nothing here is for authors to call, and all of it may change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "belay/abi/opcode.h"
#include "belay/abi/source_location.h"

#pragma GCC visibility push(default)
namespace belay::program {

// Runs a kernel's body on the calling core, from the bytes of its arguments.
using Body = void (*)(const void* arguments);

// A source is built once for each side that it needs. The vector side's build is also the host's, unless the host's
// code depends on a macro of the device.
enum class Side : uint8_t { kHostAndVector, kHost, kVector, kCube };

// One side's build of a kernel, with one set of template arguments.
struct Instance {
  enum Calls : uint8_t { kCubeWork = 1, kVectorWork = 2, kMoves = 4 };

  Body body = nullptr;
  uint8_t calls = 0;  // written into the object file, if the source cannot tell the kernel's type
};

struct Kernel {
  const char* name;
  const char* soc;
  isa::KernelType type;
  bool declares_type;
  bool auto_sync;
  SourceLocation where;
  const SourceFunction* not_inline = nullptr;
  uint8_t switches = 0;          // of BuildSwitch
  const char* compiled_in = "";  // the folder at which relative paths of its source begin
  uint64_t unit = 0;             // with `instance`, what the other sides' builds know this kernel by
  const char* instance = "";
  const Instance* code = nullptr;  // null in a build for the host alone
  bool has_hooks = true;
};

// A parameter of a kernel.
struct Argument {
  const char* name;
  const void* pointer;  // null if it is no pointer to data
};

// What stands between <<< and >>>.
struct Configuration {
  int64_t blocks[3];
  uint32_t threads[3]{};
  uint64_t dynamic_ub_bytes = 0;
  bool is_simt = false;
};

// ---- On the host. Calling a __global__ function prepares its launch, and one of the next two starts it.
void prepare(const Kernel& kernel, const void* arguments, size_t argument_bytes, std::initializer_list<Argument> named);
int launch(SourceLocation where, const Configuration& configuration, void* stream);  // gives an aclError
void launch_and_wait(SourceLocation where, int64_t blocks);

// For Belay's own launch of a kernel, which takes it in their place. The arguments last until the next call.
struct Prepared {
  Kernel kernel;
  Body cube_body;
  const void* arguments;
  size_t argument_bytes;
};
Prepared take_prepared();

// Names the workspace of the launch that is being prepared, and gives what follows the system's part.
void* take_workspace(const void* workspace, const char* soc);
void add_side(Side side, uint64_t unit, const char* instance, const Instance& code);

// The CPU debugging mode's settings for the launches that follow.
void set_kernel_mode(isa::KernelType type);
void set_tiling_key(uint64_t key);
void* allocate_global(SourceLocation where, size_t bytes);
void free_global(SourceLocation where, void* pointer);

bool write_on_host(const char* path, const char* bytes, size_t count);
int print_on_host(const char* format, ...);
[[noreturn]] void fail_on_host(SourceLocation where, const char* expression);

// ---- On a core
bool is_on_core();
uint64_t tiling_key();
void set_system_workspace(uint8_t* workspace);
uint8_t* system_workspace();
uint8_t* user_workspace(uint8_t* workspace);

}  // namespace belay::program
#pragma GCC visibility pop
