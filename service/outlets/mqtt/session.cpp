#include "service/outlets/mqtt/session.hpp"

#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>

#include <algorithm>

namespace oresight::mqtt {
namespace {

constexpr int at_least_once = 1;
constexpr int keep_alive_s = 10;

const char* unless_empty(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
}

Session& session_at(void* context) {
    return *static_cast<Session*>(context);
}

}  // namespace

Session::Session(const Settings& settings)
    : status_topic_(settings.status_topic()),
      client_(mosquitto_new(settings.topic.c_str(), true, this), mosquitto_destroy) {
    mosquitto* client = client_.get();
    if (client == nullptr) throw Error("{}", last_error());
    listen_to_library();
    check(mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION,
                               settings.speaks_version_5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311));
    check(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
    check(mosquitto_will_set(client, status_topic_.c_str(), offline_status.size(), offline_status.data(),
                             at_least_once, true));
    const auto password = settings.password();
    check(mosquitto_username_pw_set(client, unless_empty(settings.username),
                                    password ? password->c_str() : nullptr));
    // The library verifies the certificate and the broker's name unless it is told not to.
    if (settings.uses_tls) {
        check(mosquitto_tls_set(
            client, unless_empty(settings.ca_file.native()),
            settings.ca_file.empty() ? "/etc/ssl/certs" : nullptr, unless_empty(settings.cert_file.native()),
            unless_empty(settings.key_file.native()),
            [](char*, int, int, void*) { return 0; }));  // never asks for a key's passphrase
    }
    check(mosquitto_connect(client, settings.broker.host.c_str(), settings.broker.port, keep_alive_s));
    last_answer_ = Clock::now();
}

void Session::listen_to_library() {
    mosquitto_connect_callback_set(client_.get(), [](mosquitto*, void* context, int reason) {
        Session& session = session_at(context);
        session.is_accepted_ = reason == 0;
        if (reason == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION) {
            session.refusal_ = "it does not speak MQTT 5; set 'version: 3.1.1'";
        } else if (reason != 0) {
            session.refusal_ = reason < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(reason)
                                                            : mosquitto_reason_string(reason);
        }
    });
    mosquitto_publish_v5_callback_set(
        client_.get(), [](mosquitto*, void* context, int id, int reason, const mosquitto_property*) {
            session_at(context).note_answer(id, reason);
        });
    mosquitto_log_callback_set(client_.get(), [](mosquitto*, void* context, int level, const char* text) {
        if (std::string& first = session_at(context).library_error_; level == MOSQ_LOG_ERR && first.empty()) {
            first = text;
        }
    });
}

void Session::note_answer(int id, int reason) {
    last_answer_ = Clock::now();
    const auto message = std::ranges::find(in_flight_, id, &Message::id);
    if (message == in_flight_.end()) return;
    const bool is_refused = reason >= MQTT_RC_UNSPECIFIED;
    if (message->topic == status_topic_) {
        status_refusal_ = is_refused ? mosquitto_reason_string(reason) : "";
    } else if (is_refused) {
        refusal_ =
            fmt::format("it refused a message on {}: {}", message->topic, mosquitto_reason_string(reason));
        return;
    }
    message->is_confirmed = true;
    for (; !in_flight_.empty() && in_flight_.front().is_confirmed; in_flight_.pop_front()) {
        confirmed_ = in_flight_.front().mark;
    }
}

void Session::check(int status) const {
    if (!refusal_.empty()) throw Error("{}", refusal_);
    if (status == MOSQ_ERR_SUCCESS) return;
    throw Error("{}", library_error_.empty() ? mosquitto_strerror(status) : library_error_);
}

int Session::send(const std::string& topic, std::string_view payload, Seq mark) {
    if (in_flight_.empty()) last_answer_ = Clock::now();
    Message message{topic, mark};
    const int status =
        mosquitto_publish(client_.get(), &message.id, topic.c_str(), static_cast<int>(payload.size()),
                          payload.data(), at_least_once, topic == status_topic_);
    if (status == MOSQ_ERR_SUCCESS) in_flight_.push_back(std::move(message));
    return status;
}

void Session::publish(const std::string& topic, std::string_view payload, Seq mark) {
    check(send(topic, payload, mark));
}

void Session::publish_status(std::string_view payload, Seq mark) {
    const int status = send(status_topic_, payload, mark);
    if (status != MOSQ_ERR_OVERSIZE_PACKET) return check(status);
    status_refusal_ = fmt::format("{} bytes are more than it takes", payload.size());
}

// The library's own loop uses select(), which cannot take a busy daemon's high descriptors.
void Session::exchange(const Wakeup& wakeup) {
    mosquitto* client = client_.get();
    const auto events = static_cast<short>(POLLIN | (mosquitto_want_write(client) ? POLLOUT : 0));
    std::array<pollfd, 2> watched{{{mosquitto_socket(client), events, 0}, {wakeup.descriptor(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), 250);
    if (watched[1].revents != 0) wakeup.clear();
    if ((watched[0].revents & ~POLLOUT) != 0) check(mosquitto_loop_read(client, 1));
    if (mosquitto_want_write(client)) check(mosquitto_loop_write(client, 1));
    check(mosquitto_loop_misc(client));
    if ((!is_accepted_ || !in_flight_.empty()) && Clock::now() - last_answer_ > patience) {
        throw Error("it gave no answer within {} s", patience.count());
    }
}

void Session::take_leave() {
    mosquitto_disconnect(client_.get());
}

}  // namespace oresight::mqtt
