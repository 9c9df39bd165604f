// A graph is all the nodes that its inputs and outputs are connected to.
#pragma once

#include "operator_reg.h"

namespace ge {

class Graph {
 public:
  explicit Graph(const std::string& name = "graph") : ascend_sim_name(name) {}
  Graph& SetInputs(const std::vector<Operator>& inputs) { return ascend_sim_inputs = inputs, *this; }
  Graph& SetOutputs(const std::vector<Operator>& outputs) { return ascend_sim_outputs = outputs, *this; }

  std::string ascend_sim_name;
  std::vector<Operator> ascend_sim_inputs, ascend_sim_outputs;
};

}  // namespace ge
