#pragma once

#include <map>

#include "tests/system/line.hpp"

/// The real programs that a plant points at the daemon, each on loopback.
namespace oresight::test {

/// For programs that cannot choose a port themselves.
std::string free_port();

struct Page {
    int status = 0;
    std::string body;

    [[nodiscard]] Json json() const { return Json::parse(body); }
};
/// With curl. The status is 0 where there was no reply.
Page fetch(const std::string& url, const Words& options = {});

/// mbpoll.
class Plc {
public:
    explicit Plc(const std::string& address) : port_(address.substr(address.rfind(':') + 1)) {}

    /// Raw registers, by their address within the lane's block.
    [[nodiscard]] std::vector<std::uint64_t> read(int lane = 0) const;
    /// Returns mbpoll's complaint, if any.
    std::string write(int address, std::uint64_t value) const;

private:
    std::string port_;
};

/// mosquitto, which keeps its subscribers' sessions while it is down.
class Broker {
public:
    explicit Broker(const std::string& settings = "allow_anonymous true");

    void start();
    void stop();
    [[nodiscard]] std::string address() const { return "127.0.0.1:" + port_; }
    [[nodiscard]] Process& process() { return *process_; }

    /// From now on, every message is kept for `messages`.
    void subscribe(const Words& options = {});
    /// Those so far whose topic starts so.
    [[nodiscard]] std::vector<Json> messages(const std::string& topic) const;
    [[nodiscard]] Json retained(const std::string& topic) const;

private:
    Scratch folder_;
    std::string port_ = free_port();
    std::optional<Process> process_;
    std::optional<Process> subscriber_;
};

class Prometheus {
public:
    explicit Prometheus(const std::string& target);

    /// -1 while it has no answer.
    [[nodiscard]] double value_of(const std::string& query) const;

private:
    Scratch folder_;
    std::string address_ = "127.0.0.1:" + free_port();
    std::optional<Process> process_;
};

/// Headless Chromium, through WebDriver. To it, elsewhere.test is this machine and no other name exists.
class Browser {
public:
    Browser();
    ~Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;

    void open(const std::string& url) { command("url", {{"url", url}}); }
    void set_screen(int width, int height);
    /// The value of a JavaScript expression, which may be a promise.
    Json evaluate(const std::string& expression);
    void click(const std::string& selector);
    /// What a person sees there.
    std::string text(const std::string& selector);
    void await_text(const std::string& selector, const std::string& part);
    /// What went wrong in its console.
    Words errors();

private:
    Json command(const std::string& path, const Json& parameters);

    Scratch profile_;
    std::string port_ = free_port();
    Process driver_;
    std::string session_;
};

}  // namespace oresight::test
