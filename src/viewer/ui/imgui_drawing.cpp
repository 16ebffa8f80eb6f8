/* Dear ImGui's draw lists. */
#include "viewer/ui/imgui_adapter.h"

static ImDrawList *list() {
    return ImGui::GetWindowDrawList();
}

static ImVec2 top_left(rect box) {
    return to_imgui(point_in(box, 0, 0));
}

static ImVec2 bottom_right(rect box) {
    return to_imgui(point_in(box, 1, 1));
}

static void trace_path(const point *points, int count) {
    for (int i = 0; i < count; i++)
        list()->PathLineTo(to_imgui(points[i]));
}

void ui_fill(rect box, color fill, double rounding) {
    list()->AddRectFilled(top_left(box), bottom_right(box), to_imgui(fill), float(rounding));
}

void ui_fill_gradient(rect box, color left, color right) {
    list()->AddRectFilledMultiColor(top_left(box), bottom_right(box), to_imgui(left),
                                    to_imgui(right), to_imgui(right), to_imgui(left));
}

/* With hard edges, so that neighbouring shapes leave no seam. */
void ui_fill_convex(const point *corners, int count, color fill) {
    const ImDrawListFlags flags = list()->Flags;
    list()->Flags &= ~ImDrawListFlags_AntiAliasedFill;
    trace_path(corners, count);
    list()->PathFillConvex(to_imgui(fill));
    list()->Flags = flags;
}

void ui_outline(rect box, color ink, double rounding) {
    list()->AddRect(top_left(box), bottom_right(box), to_imgui(ink), float(rounding));
}

void ui_line(point from, point to, color ink, double thickness) {
    list()->AddLine(to_imgui(from), to_imgui(to), to_imgui(ink), float(thickness));
}

void ui_polyline(const point *points, int count, color ink, double thickness) {
    trace_path(points, count);
    list()->PathStroke(to_imgui(ink), 0, float(thickness));
}

void ui_disc(point centre, double radius, color fill) {
    list()->AddCircleFilled(to_imgui(centre), float(radius), to_imgui(fill), radius > 12 ? 48 : 20);
}

void ui_picture(rect box, unsigned texture) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ImGui carries a texture's number in a pointer
    list()->AddImage(ImTextureID(uintptr_t(texture)), top_left(box), bottom_right(box));
}

void ui_write(point at, point anchor, color ink, bool bold, const char *text) {
    ImFont *font = imgui_font(bold);
    const ImVec2 size = font->CalcTextSizeA(FONT_POINTS, FLT_MAX, 0, text);
    const point corner = shifted(at, 0.5 - anchor.x * size.x, 0.5 - anchor.y * size.y);
    list()->AddText(font, FONT_POINTS, to_imgui(corner), to_imgui(ink), text);
}

double ui_text_width(const char *text) {
    return ImGui::CalcTextSize(text).x;
}
