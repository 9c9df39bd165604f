// The built-in operators that the simulator's GE has. `graph_engine/built_in.py` computes them.
#pragma once

#include "graph/operator_reg.h"

#define ASCEND_SIM_ANY TensorType::ALL()
#define ASCEND_SIM_UNARY(type) REG_OP(type).INPUT(x, ASCEND_SIM_ANY).OUTPUT(y, ASCEND_SIM_ANY).OP_END_FACTORY_REG(type)
#define ASCEND_SIM_PAIR(type) REG_OP(type).INPUT(x1, ASCEND_SIM_ANY).INPUT(x2, ASCEND_SIM_ANY).OUTPUT(y, ASCEND_SIM_ANY)
#define ASCEND_SIM_BINARY(type) ASCEND_SIM_PAIR(type).OP_END_FACTORY_REG(type)

namespace ge {

REG_OP(Data).INPUT(x, ASCEND_SIM_ANY).OUTPUT(y, ASCEND_SIM_ANY).ATTR(index, Int, 0).OP_END_FACTORY_REG(Data)
REG_OP(Const).OUTPUT(y, ASCEND_SIM_ANY).ATTR(value, Tensor, Tensor()).OP_END_FACTORY_REG(Const)
ASCEND_SIM_PAIR(MatMul).ATTR(transpose_x1, Bool, false).ATTR(transpose_x2, Bool, false).OP_END_FACTORY_REG(MatMul)
ASCEND_SIM_BINARY(Add) ASCEND_SIM_BINARY(Sub) ASCEND_SIM_BINARY(Mul) ASCEND_SIM_BINARY(RealDiv) ASCEND_SIM_BINARY(Maximum)
ASCEND_SIM_UNARY(Neg) ASCEND_SIM_UNARY(Abs) ASCEND_SIM_UNARY(Exp) ASCEND_SIM_UNARY(Sqrt) ASCEND_SIM_UNARY(Tanh)
ASCEND_SIM_UNARY(Relu) ASCEND_SIM_UNARY(Sigmoid)

}  // namespace ge
