/* Dear ImGui's layout, widgets and draw lists. */
#include "viewer/ui/imgui_adapter.h"

#include <string>

/* Sets the next field's width, and gives a label that is an id but is not shown. */
static std::string field(const char *id, double width) {
    ImGui::SetNextItemWidth(width > 0 ? float(width) : -FLT_MIN);
    return std::string("##") + id;
}

void ui_same_line(double gap) {
    ImGui::SameLine(0, float(gap));
}

void ui_same_line_at(double x) {
    ImGui::SameLine(float(x));
}

void ui_space(double height) {
    ImGui::Dummy({0, float(height)});
}

double ui_width_left(void) {
    return ImGui::GetContentRegionAvail().x;
}

double ui_field_height(void) {
    return ImGui::GetFrameHeight();
}

rect ui_last_box(void) {
    const ImVec2 corner = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
    return {corner.x, corner.y, size.x, size.y};
}

void ui_text(color ink, const char *format, ...) {
    va_list values;
    va_start(values, format);
    ImGui::PushStyleColor(ImGuiCol_Text, to_imgui(ink));
    ImGui::TextWrappedV(format, values);
    ImGui::PopStyleColor();
    va_end(values);
}

void ui_label(color ink, const char *text) {
    ImGui::AlignTextToFramePadding();
    ImGui::PushStyleColor(ImGuiCol_Text, to_imgui(ink));
    ImGui::TextUnformatted(text);
    ImGui::PopStyleColor();
}

void ui_title(const char *text) {
    ImGui::PushFont(imgui_font(true));
    ui_label(COLOR_TEXT, text);
    ImGui::PopFont();
}

void ui_tooltip(const char *format, ...) {
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive())
        return;
    va_list values;
    va_start(values, format);
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(24 * FONT_POINTS);
    ImGui::TextV(format, values);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
    ImGui::PopStyleVar();
    va_end(values);
}

bool ui_button(const char *label, double width, color fill) {
    ImGui::PushStyleColor(ImGuiCol_Button, to_imgui(fill));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                          to_imgui(fill == COLOR_CHOSEN ? 0x2a7fc2ffu : COLOR_HOVER));
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {width > 0 ? 0.0f : 10.0f, 5});
    const bool pressed = ImGui::Button(label, {float(width), 0});
    ImGui::PopStyleVar();
    ImGui::PopStyleColor(2);
    return pressed;
}

bool ui_checkbox(const char *label, bool *value) {
    return ImGui::Checkbox(label, value);
}

bool ui_dropdown(const char *id, double width, const char *const *choices, int *chosen) {
    int count = 0;
    while (choices[count])
        count++;
    return ImGui::Combo(field(id, width).c_str(), chosen, choices, count, 16);
}

bool ui_slider(const char *id, double width, double *value, const double limits[2],
               const char *format, bool logarithmic) {
    return ImGui::SliderScalar(
        field(id, width).c_str(), ImGuiDataType_Double, value, &limits[0], &limits[1], format,
        ImGuiSliderFlags_AlwaysClamp | (logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
}

bool ui_number(const char *id, double width, double *value, double speed, const char *format) {
    return ImGui::DragScalar(field(id, width).c_str(), ImGuiDataType_Double, value, float(speed),
                             nullptr, nullptr, format);
}

/* Edits doubles through floats. The result has 8 bits a channel, so that its text is #rrggbb. */
template <typename Widget> static bool edit_color(double *channels, int count, Widget widget) {
    float edited[4] = {0, 0, 0, 1};
    for (int i = 0; i < count; i++)
        edited[i] = float(channels[i]);
    if (!widget(edited))
        return false;
    for (int i = 0; i < count; i++)
        channels[i] = round(fmin(fmax(edited[i], 0), 1) * 255.0) / 255;
    return true;
}

bool ui_color_field(const char *id, double width, double rgba[4]) {
    return edit_color(rgba, 4, [&](float *edited) {
        return ImGui::ColorEdit4(field(id, width).c_str(), edited,
                                 ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_AlphaBar |
                                     ImGuiColorEditFlags_AlphaPreview |
                                     ImGuiColorEditFlags_NoOptions);
    });
}

bool ui_color_picker(const char *id, double rgb[3]) {
    return edit_color(rgb, 3, [&](float *edited) {
        return ImGui::ColorPicker3(field(id, 220).c_str(), edited,
                                   ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions |
                                       ImGuiColorEditFlags_NoSidePreview);
    });
}

bool ui_text_field(const char *id, double width, char *text, size_t size) {
    return ImGui::InputText(field(id, width).c_str(), text, size,
                            ImGuiInputTextFlags_EnterReturnsTrue |
                                ImGuiInputTextFlags_AutoSelectAll);
}

void ui_focus_next(void) {
    ImGui::SetKeyboardFocusHere();
}

ui_area ui_claim(const char *id, double width, double height) {
    const ImGuiIO &io = ImGui::GetIO();
    const bool let_go = ImGui::InvisibleButton(id, to_imgui(point{fmax(width, 1), fmax(height, 1)}),
                                               ImGuiButtonFlags_MouseButtonLeft |
                                                   ImGuiButtonFlags_MouseButtonRight |
                                                   ImGuiButtonFlags_MouseButtonMiddle);
    ui_area area = {};
    area.box = ui_last_box();
    area.hovered = ImGui::IsItemHovered();
    area.pressed = ImGui::IsItemActivated();
    area.held = ImGui::IsItemActive();
    for (int button = 0; button < BUTTON_COUNT; button++)
        if (io.MouseDown[button] || io.MouseReleased[button])
            area.button = button;
    area.clicked = let_go && io.MouseDragMaxDistanceSqr[area.button] < 9;
    area.double_clicked = area.pressed && ImGui::IsMouseDoubleClicked(BUTTON_LEFT);
    area.pointer = {io.MousePos.x, io.MousePos.y};
    if (area.held && !area.pressed)
        area.dragged = {io.MouseDelta.x, io.MouseDelta.y};
    area.wheel = area.hovered ? io.MouseWheel : 0;
    return area;
}

void ui_show_hand(void) {
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
}

/* ---- Drawing --------------------------------------------------------------------------------- */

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
