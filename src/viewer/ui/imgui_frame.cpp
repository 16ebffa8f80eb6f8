/* Dear ImGui's life cycle, its look and its containers. */
#include "viewer/ui/imgui_adapter.h"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <initializer_list>

extern "C" {
extern const unsigned char viewer_font[], viewer_bold_font[];
extern const size_t viewer_font_size, viewer_bold_font_size;
}

static GLFWwindow *host;
static double font_scale;
static bool escapes; /* in this frame */

static void set_colors() {
    static const struct {
        color rgba;
        std::initializer_list<ImGuiCol> uses;
    } theme[] = {
        {COLOR_TEXT, {ImGuiCol_Text}},
        {COLOR_MUTED, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive}},
        {COLOR_CARD, {ImGuiCol_WindowBg, ImGuiCol_PopupBg}},
        {COLOR_PANEL, {ImGuiCol_ChildBg}},
        {COLOR_FIELD, {ImGuiCol_FrameBg, ImGuiCol_Button}},
        {COLOR_HOVER,
         {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_Border,
          ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_ScrollbarGrabHovered}},
        {COLOR_CHOSEN,
         {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg,
          ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive}},
        {COLOR_ACCENT, {ImGuiCol_CheckMark}},
        {0x00000099, {ImGuiCol_ModalWindowDimBg}},
        {0, {ImGuiCol_ScrollbarBg}},
    };
    for (const auto &entry : theme)
        for (const ImGuiCol use : entry.uses)
            ImGui::GetStyle().Colors[use] = ImGui::ColorConvertU32ToFloat4(to_imgui(entry.rgba));
}

static void set_shapes() {
    ImGuiStyle &style = ImGui::GetStyle();
    style.WindowPadding = {12, 10};
    style.FramePadding = {9, 5};
    style.ItemSpacing = {6, 5};
    style.WindowRounding = style.PopupRounding = 8;
    style.FrameRounding = style.GrabRounding = style.ChildRounding = 5;
    style.WindowMinSize = {1, 1};
    style.ScrollbarSize = style.GrabMinSize = 10;
    style.DisabledAlpha = 0.4f;
}

static void add_font(const unsigned char *file, size_t size, const ImWchar *ranges, double scale) {
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 2;
    config.RasterizerMultiply = 1.15f;
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<unsigned char *>(file), int(size),
                                               FONT_POINTS * float(scale), &config, ranges);
}

/* Glyphs are rasterised in pixels and laid out in points. */
static void load_fonts(double scale) {
    /* Latin, Greek, Cyrillic, punctuation, arrows and the minus sign. */
    static const ImWchar ranges[] = {0x20,   0x17f,  0x386,  0x45f,  0x2010, 0x203a,
                                     0x2190, 0x21bb, 0x2212, 0x2212, 0};
    ImGuiIO &io = ImGui::GetIO();
    io.Fonts->Clear();
    add_font(viewer_font, viewer_font_size, ranges, scale);
    add_font(viewer_bold_font, viewer_bold_font_size, io.Fonts->GetGlyphRangesDefault(), scale);
    io.FontGlobalScale = float(1 / scale);
    ImGui_ImplOpenGL3_DestroyDeviceObjects(); /* the next frame makes them anew */
    font_scale = scale;
}

void ui_start(GLFWwindow *window) {
    host = window;
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigInputTextCursorBlink = false; /* nothing is drawn at rest */
    io.ConfigDragClickToInputText = true;
    set_colors();
    set_shapes();
    ImGui_ImplGlfw_InitForOpenGL(window, false);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

void ui_stop(void) {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

static void feed_pointer(ImGuiIO &io, const ui_input *input) {
    const ImVec2 at =
        isnan(input->pointer.x) ? ImVec2(-FLT_MAX, -FLT_MAX) : to_imgui(input->pointer);
#if IMGUI_VERSION_NUM < 18700
    io.MousePos = at;
    io.MouseWheel = float(input->wheel);
    io.KeyCtrl = io.KeysDown[GLFW_KEY_LEFT_CONTROL] || io.KeysDown[GLFW_KEY_RIGHT_CONTROL];
    io.KeyShift = io.KeysDown[GLFW_KEY_LEFT_SHIFT] || io.KeysDown[GLFW_KEY_RIGHT_SHIFT];
    for (int button = 0; button < BUTTON_COUNT; button++)
        io.MouseDown[button] = input->buttons[button];
#else
    io.ConfigInputTrickleEventQueue = false;
    io.AddMousePosEvent(at.x, at.y);
    io.AddMouseWheelEvent(0, float(input->wheel));
    for (int button = 0; button < BUTTON_COUNT; button++)
        io.AddMouseButtonEvent(button, input->buttons[button]);
#endif
}

/* All else that the backend does each frame is known already, and costs trips to the X server. */
static void update_cursor() {
    static ImGuiMouseCursor shown = ImGuiMouseCursor_None;
    if (shown != ImGui::GetMouseCursor())
        ImGui_ImplGlfw_NewFrame();
    shown = ImGui::GetMouseCursor();
}

void ui_begin_frame(const ui_input *input, point window_size, double scale) {
    if (scale != font_scale)
        load_fonts(scale);
    if (input->key)
        ImGui_ImplGlfw_KeyCallback(host, input->key, input->scancode, input->action,
                                   input->modifiers);
    escapes = input->key == GLFW_KEY_ESCAPE && input->action == GLFW_PRESS;
    if (input->character)
        ImGui_ImplGlfw_CharCallback(host, input->character);
    ImGui_ImplOpenGL3_NewFrame();
    update_cursor();
    ImGuiIO &io = ImGui::GetIO();
    io.DeltaTime = float(fmax(input->time - ImGui::GetTime(), 1e-5));
    io.DisplaySize = to_imgui(window_size);
    io.DisplayFramebufferScale = to_imgui(point{scale, scale});
    feed_pointer(io, input);
    ImGui::NewFrame();
}

void ui_end_frame(void) {
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

bool ui_is_typing(void) {
    return ImGui::GetIO().WantTextInput;
}

constexpr ImGuiWindowFlags FIXED =
    ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove;

void ui_begin_pane(const char *id, rect box, point padding, bool scrolls) {
    ImGui::SetNextWindowPos(to_imgui(point_in(box, 0, 0)));
    ImGui::SetNextWindowSize(to_imgui(point{box.width, box.height}));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, to_imgui(padding));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::Begin(id, nullptr,
                 FIXED | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoBringToFrontOnFocus |
                     ImGuiWindowFlags_NoFocusOnAppearing |
                     (scrolls ? ImGuiWindowFlags_AlwaysVerticalScrollbar
                              : ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse));
    ImGui::PopStyleVar(2);
}

void ui_begin_card(const char *id, point top, double width) {
    ImGui::SetNextWindowPos(to_imgui(shifted(top, -width / 2, 0)));
    ImGui::SetNextWindowSize({float(width), 0});
    ImGui::Begin(id, nullptr, FIXED | ImGuiWindowFlags_NoFocusOnAppearing);
}

void ui_end_pane(void) {
    ImGui::End();
}

bool ui_begin_dialog(bool shown, double width) {
    const ImVec2 room = ImGui::GetIO().DisplaySize;
    if (shown && !ImGui::IsPopupOpen("dialog"))
        ImGui::OpenPopup("dialog");
    ImGui::SetNextWindowPos({room.x / 2, room.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSize({float(width), 0});
    ImGui::SetNextWindowSizeConstraints({0, 0}, room);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {20, 18});
    const bool began = ImGui::BeginPopupModal("dialog", nullptr, FIXED);
    ImGui::PopStyleVar();
    if (began)
        GImGui->DimBgRatio = shown; /* a fade would need frames of its own */
    if (began && !shown) {
        ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    return began && shown;
}

void ui_open_popup(const char *id) {
    ImGui::OpenPopup(id);
}

bool ui_begin_popup(const char *id, rect above) {
    ImGui::SetNextWindowPos(to_imgui(shifted(point_in(above, 0, 1), 0, 3)));
    const bool began = ImGui::BeginPopup(id, ImGuiWindowFlags_NoMove);
    if (began && escapes)
        ImGui::CloseCurrentPopup();
    return began;
}

void ui_close_popup(void) {
    ImGui::CloseCurrentPopup();
}

void ui_end_popup(void) {
    ImGui::EndPopup();
}

void ui_begin_list(const char *id, double width, double height) {
    ImGui::BeginChild(id, to_imgui(point{width, height}));
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
}

void ui_end_list(void) {
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

void ui_begin_scope(const char *id, int number) {
    ImGui::PushID(id);
    ImGui::PushID(number);
}

void ui_end_scope(void) {
    ImGui::PopID();
    ImGui::PopID();
}

void ui_begin_disabled(bool disabled) {
    ImGui::BeginDisabled(disabled);
}

void ui_end_disabled(void) {
    ImGui::EndDisabled();
}
