#pragma once

#include <deque>
#include <memory>

#include "service/domain/result.hpp"
#include "service/outlets/mqtt/settings.hpp"

struct mosquitto;

namespace oresight::mqtt {

inline constexpr std::string_view offline_status = R"({"state":"offline"})";
inline constexpr std::string_view running_status = R"({"state":"running"})";
inline constexpr std::chrono::seconds patience(10);

/// What a broker may do without.
struct Features {
    bool retains = true;
    bool has_qos_1 = true;

    [[nodiscard]] bool are_all() const { return retains && has_qos_1; }
};

/// The broker did not take the connection, and might with fewer features.
struct FeaturesRefused : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The broker had taken the connection, and has closed it.
struct HungUp : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// One connection to a broker. Every failure throws, and ends it. One thread at a time uses it.
class Session {
public:
    /// Blocks on the name lookup and on TCP, but does not wait for the broker's answer.
    Session(const Settings& settings, Features features);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() = default;

    [[nodiscard]] bool is_accepted() const { return is_accepted_; }
    [[nodiscard]] Features features() const { return features_; }
    [[nodiscard]] std::size_t unconfirmed() const { return in_flight_.size(); }
    /// The `mark` of the last message that was confirmed together with all before it.
    [[nodiscard]] std::optional<Seq> confirmed() const { return confirmed_; }

    void publish(const std::string& topic, std::string_view payload, Seq mark);
    /// Retained. A broker that refuses it still gets the results, and where it is too large,
    /// `running_status`.
    void publish_status(std::string_view payload, Seq mark);
    /// Retained too, but says nothing about whether the broker takes the status.
    void publish_state(std::string_view payload, Seq mark);
    [[nodiscard]] bool has_delivered_status() const { return has_delivered_status_; }
    /// The size of a status that is not confirmed yet, or 0.
    [[nodiscard]] std::size_t pending_status_bytes() const;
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
        std::size_t bytes = 0;
        bool is_status = false;
        /// Of the packet whose answer confirms it, or 0 while there is none.
        int id = 0;
        bool is_confirmed = false;
    };

    void listen_to_library();
    void note_connection(int reason);
    void note_answer(int id, int reason);
    [[nodiscard]] int send(Message message, std::string_view payload);
    void ask_for_receipt();
    void check(int status) const;

    const std::string status_topic_;
    const bool speaks_version_5_;
    Features features_;
    bool are_features_refused_ = false;
    bool has_delivered_status_ = false;
    std::string status_refusal_;
    bool is_connected_ = false;
    bool is_accepted_ = false;
    std::deque<Message> in_flight_;
    std::optional<Seq> confirmed_;
    Clock::time_point last_answer_ = Clock::now();
    std::string refusal_;
    std::string library_error_;
    std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
};

}  // namespace oresight::mqtt
