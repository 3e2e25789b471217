#pragma once

#include <deque>
#include <memory>

#include "service/domain/result.hpp"
#include "service/outlets/mqtt/settings.hpp"

struct mosquitto;

namespace oresight::mqtt {

inline constexpr std::string_view offline_status = R"({"state":"offline"})";
inline constexpr std::chrono::seconds patience(10);

/// One connection to a broker, with all messages at QoS 1. Every failure throws `Error`, and ends it. One
/// thread at a time uses it.
class Session {
public:
    /// Blocks on the name lookup and on TCP, but does not wait for the broker's answer.
    explicit Session(const Settings& settings);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() = default;

    [[nodiscard]] bool is_accepted() const { return is_accepted_; }
    [[nodiscard]] std::size_t unconfirmed() const { return in_flight_.size(); }
    /// The `mark` of the last message that was confirmed together with all before it.
    [[nodiscard]] std::optional<Seq> confirmed() const { return confirmed_; }

    void publish(const std::string& topic, std::string_view payload, Seq mark);
    /// Retained. A broker that refuses it still gets the results.
    void publish_status(std::string_view payload, Seq mark);
    /// Why the last status was refused, or empty.
    [[nodiscard]] const std::string& status_refusal() const { return status_refusal_; }
    /// Moves bytes, after waiting a moment for the socket or for the `wakeup`.
    void exchange(const Wakeup& wakeup);
    /// The broker then drops the last will.
    void take_leave();

private:
    struct Message {
        std::string topic;
        Seq mark = 0;
        int id = 0;
        bool is_confirmed = false;
    };

    void listen_to_library();
    void note_answer(int id, int reason);
    [[nodiscard]] int send(const std::string& topic, std::string_view payload, Seq mark);
    void check(int status) const;

    const std::string status_topic_;
    std::string status_refusal_;
    bool is_accepted_ = false;
    std::deque<Message> in_flight_;
    std::optional<Seq> confirmed_;
    Clock::time_point last_answer_ = Clock::now();
    std::string refusal_;
    std::string library_error_;
    std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
};

}  // namespace oresight::mqtt
