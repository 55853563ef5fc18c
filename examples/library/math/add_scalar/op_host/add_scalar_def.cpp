// AddScalar: y = x + value, element by element.
#include "register/op_def_registry.h"

namespace ops {
class AddScalar : public OpDef {
 public:
  explicit AddScalar(const char* name) : OpDef(name) {
    this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    this->Output("y").ParamType(REQUIRED).Follow("x");
    this->Attr("value").AttrType(OPTIONAL).Float(1.0f);
    this->AICore().AddConfig("ascend910b");
    this->AICore().AddConfig("ascend950");
  }
};

OP_ADD(AddScalar);
}  // namespace ops
