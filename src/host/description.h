// What a host library declares, as values that can leave the process that loaded it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "belay/abi/host/operator_definition.h"
#include "belay/abi/host/tiling_layout.h"
#include "graph/types.h"

namespace belay::host {

// A SourceLocation that owns its text.
struct Place {
  std::string file;
  int line = 0;

  static Place of(SourceLocation where) { return {where.file, where.line}; }
  SourceLocation location() const { return {file.c_str(), line}; }
  bool is_known() const { return line != 0; }
};

// An operator as one AddConfig has it: the OpDef's parameters, with that config's own in their place.
struct Signature {
  std::string soc;  // empty for the OpDef as it stands
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::string kernel_file;  // empty unless the config overrides it
  std::string kernel_entry;
};

struct OperatorDescription {
  std::string type;
  Place place;
  Signature general;
  std::vector<Signature> by_soc;
  std::vector<Attribute> attributes;
  Place tiling_place;  // unknown if it has no tiling function
  bool has_infer_shape = false;
  uint64_t infer_shape_offset = 0;  // of the function, in its library
  bool has_infer_dtype = false;
  Place placement_place;  // of TilingInputsDataDependency, if that is called
  bool values_reach_device = false;
  uint64_t max_tiling_bytes = 0;               // 0 unless the author states it
  bool matches_formats_strictly = false;       // otherwise an aclnn function takes NCHW and its like as ND
  bool launches_on_empty_outputs = false;      // otherwise no kernel runs when all outputs are empty
  std::vector<std::string> hccl_groups;        // the attributes that name them
  std::vector<std::string> kernel_parameters;  // of a kernel that is launched directly, in its own order
};

// What the ASCENDC_TPL_ARGS_SEL of a tiling key asks of the kernel's build.
struct TemplateSelection {
  bool is_deterministic = false;
  std::string tiling_struct;  // empty for the default one
};

struct TilingStruct {
  std::string registered_as;
  Field layout;
  Place place;
};

struct LibraryDescription {
  std::vector<OperatorDescription> operators;
  std::vector<TilingStruct> structs;
};

}  // namespace belay::host
