/* What the adapter's files share. C++ only. */
#pragma once

#include <imgui.h>

#include "viewer/ui/ui.h"

inline ImVec2 to_imgui(point at) {
    return {float(at.x), float(at.y)};
}

inline ImU32 to_imgui(color rgba) {
    return IM_COL32(rgba >> 24, rgba >> 16 & 0xff, rgba >> 8 & 0xff, rgba & 0xff);
}

inline ImFont *imgui_font(bool bold) {
    return ImGui::GetIO().Fonts->Fonts[bold];
}

constexpr float FONT_POINTS = 15;
