#include <algorithm>

#include "register/op_def_registry.h"
#include "scale_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
// region: tiling
static ge::graphStatus Tiling(gert::TilingContext* context)
{
    constexpr uint32_t TILE_BYTES = 8192;
    int64_t length = context->GetInputShape(0)->GetOriginShape().GetShapeSize();
    if (length < 1 || length > INT32_MAX) return ge::GRAPH_FAILED;
    if (context->GetOutputShape(0)->GetOriginShape().GetShapeSize() != length) return ge::GRAPH_FAILED;

    ScaleTiling* tiling = context->GetTilingData<ScaleTiling>();
    tiling->length = length;
    tiling->tile = TILE_BYTES / (context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT ? 4 : 2);
    tiling->factor = *context->GetAttrs()->GetAttrPointer<float>(0);

    uint32_t tiles = (tiling->length + tiling->tile - 1) / tiling->tile;
    uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    context->SetSimdNumBlocks(std::min(tiles, cores));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
// endregion: tiling
}  // namespace optiling

namespace ge {
// region: inference
static graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}
// endregion: inference
}  // namespace ge

namespace ops {
// region: definition
class ScaleBy : public OpDef {
public:
    explicit ScaleBy(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("factor").AttrType(OPTIONAL).Float(2.0f);
        SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        AICore().SetTiling(optiling::Tiling).AddConfig("ascend950").AddConfig("ascend910b");
    }
};
OP_ADD(ScaleBy);
// endregion: definition
}  // namespace ops
