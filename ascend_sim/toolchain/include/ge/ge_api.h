// Running graphs. `graph_engine/` compiles and runs them.
#pragma once

#include <map>

#include "../graph/graph.h"

namespace ge {

// This loads the operators under ASCEND_CUSTOM_OPP_PATH. Options change nothing in the simulator.
Status GEInitialize(const std::map<AscendString, AscendString>& options);
Status GEFinalize();

class Session {
 public:
  explicit Session(const std::map<AscendString, AscendString>&) {}
  Status AddGraph(uint32_t id, const Graph& graph) { return graphs_.emplace(id, graph).second ? SUCCESS : FAILED; }
  Status RemoveGraph(uint32_t id) { return graphs_.erase(id) ? SUCCESS : FAILED; }
  Status RunGraph(uint32_t id, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs);

 private:
  std::map<uint32_t, Graph> graphs_;
};

}  // namespace ge
