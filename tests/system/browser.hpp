#pragma once

#include "tests/system/plant_systems.hpp"

namespace oresight::test {

/// Headless Chromium, through WebDriver. To it, elsewhere.test is this machine and no other name exists.
class Browser {
public:
    Browser();
    ~Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;

    void open(const std::string& url) { command("url", {{"url", url}}); }
    void reload() { command("refresh", Json::object()); }
    void back() { command("back", Json::object()); }
    void set_screen(int width, int height);
    /// The value of a JavaScript expression, which may be a promise.
    Json evaluate(const std::string& expression);
    /// These use the mouse, at the middle of what they scroll into view.
    void click(const std::string& selector);
    void point_at(const std::string& selector);
    /// Where the mouse is.
    void click();
    void drag(const std::string& selector, int pixels_right);
    /// Into a field, with WebDriver's codes for the keys that are no letters.
    void type(const std::string& selector, const std::string& keys);
    void choose(const std::string& selector, const std::string& value);
    /// The file that a click saves.
    Path download(const std::string& selector);
    /// No part of the page is cut off or reaches beyond the screen.
    bool fits();
    /// What a person sees there.
    std::string text(const std::string& selector);
    void await_text(const std::string& selector, const std::string& part);
    /// What went wrong in its console.
    Words errors();

private:
    Json command(const std::string& path, const Json& parameters);

    /// Waits for it.
    Json find(const std::string& selector);
    void use_mouse(const Json& actions);

    Scratch profile_;
    Scratch downloads_;
    std::string port_ = free_port();
    Process driver_;
    std::string session_;
};

}  // namespace oresight::test
