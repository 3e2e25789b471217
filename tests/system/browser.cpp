#include "tests/system/browser.hpp"

namespace oresight::test {

Browser::Browser() : driver_({"chromedriver", "--port=" + port_}) {
    await_port("127.0.0.1:" + port_);
    const Words options{
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--no-proxy-server",
        "--remote-debugging-pipe",
        "--user-data-dir=" + profile_.path().string(),
        "--host-resolver-rules=MAP elsewhere.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
    const Json wanted{
        {"goog:chromeOptions",
         {{"args", options}, {"prefs", {{"download.default_directory", downloads_.path().string()}}}}},
        {"unhandledPromptBehavior", "accept"},
        {"goog:loggingPrefs", {{"browser", "SEVERE"}}}};
    session_ = "/" + command("", {{"capabilities", {{"alwaysMatch", wanted}}}}).value("sessionId", "");
}

Browser::~Browser() {
    fetch("127.0.0.1:" + port_ + "/session" + session_, {"--request", "DELETE"});
}

Json Browser::command(const std::string& path, const Json& parameters) {
    const Page page = fetch("127.0.0.1:" + port_ + "/session" + session_ + (path.empty() ? "" : "/" + path),
                            {"--json", parameters.dump()});
    if (page.status != 200) throw Error("WebDriver refused {}: {}", path, page.body);
    return page.json().at("value");
}

void Browser::set_screen(int width, int height) {
    command(
        "goog/cdp/execute",
        {{"cmd", "Emulation.setDeviceMetricsOverride"},
         {"params", {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}}}});
}

Json Browser::evaluate(const std::string& expression) {
    return command("execute/sync", {{"script", "return " + expression}, {"args", Json::array()}});
}

Json Browser::find(const std::string& selector) {
    Json found;
    await(selector, [&] {
        found = evaluate(fmt::format("[...document.querySelectorAll({})].find(e => e.checkVisibility())",
                                     Json(selector).dump()));
        return !found.is_null();
    });
    return found;
}

void Browser::use_mouse(const Json& actions) {
    command("actions", {{"actions", {{{"type", "pointer"}, {"id", "mouse"}, {"actions", actions}}}}});
}

void Browser::point_at(const std::string& selector) {
    // A refresh may replace the element, and so only its place is used.
    find(selector);
    const Json box = evaluate(fmt::format(
        "(e => (e.scrollIntoView({{block: 'nearest'}}), "
        "e.getBoundingClientRect()))([...document.querySelectorAll({})].find(e => e.checkVisibility()))",
        Json(selector).dump()));
    const auto middle = [&](const char* start, const char* length) {
        return static_cast<int>(box.value(start, 0.0) + box.value(length, 0.0) / 2);
    };
    use_mouse({{{"type", "pointerMove"}, {"x", middle("x", "width")}, {"y", middle("y", "height")}}});
}

void Browser::click() {
    use_mouse({{{"type", "pointerDown"}, {"button", 0}}, {{"type", "pointerUp"}, {"button", 0}}});
}

void Browser::click(const std::string& selector) {
    point_at(selector);
    click();
}

void Browser::drag(const std::string& selector, int pixels_right) {
    point_at(selector);
    use_mouse({{{"type", "pointerDown"}, {"button", 0}},
               {{"type", "pointerMove"}, {"origin", "pointer"}, {"x", pixels_right}, {"y", 0}},
               {{"type", "pointerUp"}, {"button", 0}}});
}

void Browser::type(const std::string& selector, const std::string& keys) {
    command(fmt::format("element/{}/value", find(selector).front().get<std::string>()), {{"text", keys}});
}

void Browser::choose(const std::string& selector, const std::string& value) {
    find(selector);
    evaluate(
        fmt::format("(e => {{ e.value = {}; for (const name of ['input', 'change']) e.dispatchEvent(new "
                    "Event(name, {{bubbles: true}})); }})"
                    "(document.querySelector({}))",
                    Json(value).dump(), Json(selector).dump()));
}

Path Browser::download(const std::string& selector) {
    for (const Path& earlier : std::filesystem::directory_iterator(downloads_.path())) remove(earlier);
    click(selector);
    Path saved;
    await("the download", [&] {
        const std::vector<Path> files(std::filesystem::directory_iterator(downloads_.path()), {});
        if (files.size() == 1) saved = files.front();
        return saved.extension() == ".csv" || saved.extension() == ".json";
    });
    return saved;
}

bool Browser::fits() {
    return evaluate(
               R"(document.documentElement.scrollWidth <= innerWidth && [...document.querySelectorAll('td, a, button')]
        .filter(e => e.checkVisibility())
        .every(e => e.getBoundingClientRect().right <= innerWidth && e.scrollWidth <= e.clientWidth + 1))") ==
           true;
}

std::string Browser::text(const std::string& selector) {
    return evaluate(fmt::format(
        "[...document.querySelectorAll({})].filter(e => e.checkVisibility()).map(e => e.innerText).join('|')",
        Json(selector).dump()));
}

void Browser::await_text(const std::string& selector, const std::string& part) {
    await(fmt::format("'{}' in {}", part, selector),
          [&] { return text(selector).find(part) != std::string::npos; });
}

Words Browser::errors() {
    Words messages;
    for (const Json& entry : command("se/log", {{"type", "browser"}})) {
        messages.push_back(entry.at("message"));
    }
    return messages;
}

}  // namespace oresight::test
