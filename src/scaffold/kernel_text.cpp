// What varies in the kernel of a new operator.
#include <algorithm>

#include "base/text.h"
#include "scaffold/stand_in.h"

namespace belay::scaffold {
namespace {

using host::Parameter;
using host::Presence;

// One parameter, as the kernel's text speaks of it.
struct Operand {
  Operand(const Parameter& parameter, bool repeats_an_input)
      : presence(parameter.presence),
        stem(parameter.name + (repeats_an_input ? "Out" : "")),
        dtype("DTYPE_" + upper_case(parameter.name)),
        element(dtype) {
    // Copies take neither of these, so they travel as bytes.
    for (size_t i = 0; i < parameter.dtypes.size(); ++i) {
      const DataType type = dtype_at(parameter, i);
      if (type == DataType::kBool || part_type(type) != type) element = "uint8_t";
    }
  }

  std::string copy(std::string_view function, std::string_view count = "count") const {
    const std::string scale = element == dtype ? "" : fmt::format(" * sizeof({})", dtype);
    return fmt::format("{0}({1}Queue_, {1}Gm_[offset{2}], {3}{2});", function, stem, scale, count);
  }

  Presence presence;
  std::string stem;
  std::string dtype;
  std::string element;
};

void add_tensor(const Operand& operand, Fillings& fillings) {
  const std::string name = cpp_name(operand.stem);
  fillings["PARAMETERS"].push_back("GM_ADDR " + name);
  fillings["ARGUMENTS"].push_back(name);
  fillings["MEMBERS"].push_back(fmt::format("AscendC::GlobalTensor<{}> {}Gm_;", operand.element, operand.stem));
  const bool is_list = operand.presence == Presence::kDynamic;
  if (is_list) fillings["INCLUDES"] = {"#include \"kernel_operator_list_tensor_intf.h\""};
  fillings["SET_TENSORS"].push_back(fmt::format(
      "{}Gm_.SetGlobalBuffer((__gm__ {}*){});{}", operand.stem, operand.element,
      is_list ? fmt::format("AscendC::ListTensorDesc((__gm__ void*){}).GetDataPtr<uint8_t>(0)", name) : name,
      is_list                                   ? "  // the list's first"
      : operand.presence == Presence::kOptional ? "  // null if it is absent"
                                                : ""));
}

void add_queue(const Operand& operand, bool is_input, Fillings& fillings, std::string_view count = "count") {
  fillings["MEMBERS"].push_back(fmt::format("{}Queue {}Queue_;", is_input ? "In" : "Out", operand.stem));
  fillings["INIT_QUEUES"].push_back(
      fmt::format("pipe.InitBuffer({}Queue_, BUFFER_NUM, tileLength_ * sizeof({}));", operand.stem, operand.dtype));
  if (is_input) return fillings["COPY_IN"].push_back(operand.copy("CopyIn"));
  fillings["COPY_OUT"].push_back((operand.presence == Presence::kOptional
                                      ? fmt::format("if ({}Gm_.GetPhyAddr() != nullptr) ", operand.stem)
                                      : "") +
                                 operand.copy("CopyOut", count));
}

std::vector<std::string> lines_for(const Operand& output, StandIn::Formula formula, const std::vector<Operand>& read) {
  const std::string words = fmt::format("(count * sizeof({}) + 31) / 32 * 16", output.dtype);
  std::vector<std::string> lines{
      fmt::format("AscendC::LocalTensor<{0}> {1}Local = {1}Queue_.AllocTensor<{0}>();", output.element, output.stem),
      formula == StandIn::Formula::kSum
          ? fmt::format("AscendC::Add({}Local, {}Local, {}Local, count);", output.stem, read[0].stem, read[1].stem)
      : formula == StandIn::Formula::kCopy
          ? fmt::format(
                "AscendC::DataCopy({}Local.ReinterpretCast<uint16_t>(), {}Local.ReinterpretCast<uint16_t>(), {});",
                output.stem, read[0].stem, words)
          : fmt::format("AscendC::Duplicate<uint16_t>({}Local.ReinterpretCast<uint16_t>(), 0, {});", output.stem,
                        words),
      fmt::format("{0}Queue_.EnQue({0}Local);", output.stem)};
  if (output.presence != Presence::kOptional) return lines;
  for (std::string& line : lines) line.insert(0, "  ");
  lines.insert(lines.begin(), fmt::format("if ({}Gm_.GetPhyAddr() != nullptr) {{", output.stem));
  lines.emplace_back("}");
  return lines;
}

// Tensors of different lengths are not read, and each output gets zeros up to its own length.
void add_other_shapes(const Prototype& op, const std::vector<Operand>& written, Fillings& fillings) {
  fillings["MEMBERS"].push_back(op.type + "TilingData tilingCopy_;");
  fillings["SET_TENSORS"].emplace_back("tilingCopy_ = tiling;");
  std::vector<std::string>& steps = fillings["STEPS"];
  for (std::string& step : steps) step.insert(0, "  ");
  steps.insert(steps.begin(), "if (tilingCopy_.isElementwise) {");
  steps.insert(steps.end(), {"} else {", "  MakeZeros(count);", "}"});

  std::vector<std::string>& lines = fillings["MORE_FUNCTIONS"] = {
      "",
      "__aicore__ inline uint32_t Within(uint64_t length, uint64_t offset, uint32_t count) const {",
      "  return offset >= length ? 0 : length - offset < count ? static_cast<uint32_t>(length - offset) : count;",
      "}",
      "",
      "// For tensors of different lengths, until you write what the operator does with them.",
      "__aicore__ inline void MakeZeros(uint32_t count) {"};
  for (const Operand& output : written) {
    for (const std::string& line : lines_for(output, StandIn::Formula::kZero, {})) lines.push_back("  " + line);
  }
  lines.emplace_back("}");
}

}  // namespace

void add_kernel_fillings(const StandIn& stand_in, Fillings& fillings) {
  const Prototype& op = stand_in.op;
  std::vector<Operand> read;
  std::vector<Operand> written;
  for (const Parameter& input : op.inputs) add_tensor(Operand(input, false), fillings);
  for (const Parameter& output : op.outputs)
    add_tensor(written.emplace_back(output, std::ranges::count(op.inputs, output.name, &Parameter::name) != 0),
               fillings);

  std::vector<std::string>& compute = fillings["COMPUTE"];
  for (size_t i = 0; i < stand_in.read_count; ++i) {
    add_queue(read.emplace_back(*stand_in.sources[i], false), true, fillings);
    compute.push_back(
        fmt::format("AscendC::LocalTensor<{0}> {1}Local = {1}Queue_.DeQue<{0}>();", read[i].element, read[i].stem));
  }
  for (size_t i = 0; i < written.size(); ++i) {
    const std::string field = length_field(op.outputs[i], true);
    add_queue(written[i], false, fillings,
              stand_in.takes_any_shapes ? fmt::format("Within(tilingCopy_.{}, offset, count)", field) : "count");
    std::ranges::move(lines_for(written[i], stand_in.formulas[i], read), std::back_inserter(compute));
  }
  for (const Operand& input : read) compute.push_back(fmt::format("{0}Queue_.FreeTensor({0}Local);", input.stem));
  std::vector<std::string>& steps = fillings["STEPS"] = fillings["COPY_IN"];
  steps.emplace_back("Compute(count);");
  if (stand_in.takes_any_shapes) add_other_shapes(op, written, fillings);
}

}  // namespace belay::scaffold
