#include "service/outlets/mqtt/session.hpp"

#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>

#include <algorithm>

namespace oresight::mqtt {
namespace {

constexpr int keep_alive_s = 10;

const char* unless_empty(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
}

Session& session_at(void* context) {
    return *static_cast<Session*>(context);
}

}  // namespace

Session::Session(const Settings& settings, Features features)
    : status_topic_(settings.status_topic()),
      speaks_version_5_(settings.speaks_version_5),
      features_(features),
      client_(mosquitto_new(settings.client_id.c_str(), true, this), mosquitto_destroy) {
    mosquitto* client = client_.get();
    if (client == nullptr) throw Error("{}", last_error());
    listen_to_library();
    check(mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION,
                               settings.speaks_version_5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311));
    check(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
    check(mosquitto_will_set(client, status_topic_.c_str(), offline_status.size(), offline_status.data(),
                             features.has_qos_1 ? 1 : 0, features.retains));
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
    is_connected_ = true;
    last_answer_ = Clock::now();
}

void Session::listen_to_library() {
    mosquitto_connect_v5_callback_set(
        client_.get(), [](mosquitto*, void* context, int reason, int, const mosquitto_property* offer) {
            const auto has = [offer](int property) {
                std::uint8_t value = 1;
                mosquitto_property_read_byte(offer, property, &value, false);
                return value != 0;
            };
            Session& session = session_at(context);
            session.features_.retains &= has(MQTT_PROP_RETAIN_AVAILABLE);
            session.features_.has_qos_1 &= has(MQTT_PROP_MAXIMUM_QOS);
            session.note_connection(reason);
        });
    mosquitto_publish_v5_callback_set(
        client_.get(), [](mosquitto*, void* context, int id, int reason, const mosquitto_property*) {
            // At QoS 0, this says only that it was written.
            Session& session = session_at(context);
            if (session.features_.has_qos_1) session.note_answer(id, reason);
        });
    mosquitto_unsubscribe_callback_set(client_.get(), [](mosquitto*, void* context, int id) {
        session_at(context).note_answer(id, MQTT_RC_SUCCESS);
    });
    mosquitto_log_callback_set(client_.get(), [](mosquitto*, void* context, int level, const char* text) {
        if (std::string& first = session_at(context).library_error_; level == MOSQ_LOG_ERR && first.empty()) {
            first = text;
        }
    });
}

void Session::note_connection(int reason) {
    is_accepted_ = reason == 0;
    are_features_refused_ = reason == MQTT_RC_RETAIN_NOT_SUPPORTED || reason == MQTT_RC_QOS_NOT_SUPPORTED;
    if (reason == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION) {
        refusal_ = "it does not speak MQTT 5; set 'version: 3.1.1'";
    } else if (reason == MQTT_RC_CLIENTID_NOT_VALID || reason == CONNACK_REFUSED_IDENTIFIER_REJECTED) {
        refusal_ = "it refuses the client id; set another 'client_id'";
    } else if (reason != 0) {
        refusal_ =
            reason < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(reason) : mosquitto_reason_string(reason);
    }
}

void Session::note_answer(int id, int reason) {
    last_answer_ = Clock::now();
    const bool is_refused = reason >= MQTT_RC_UNSPECIFIED;
    for (Message& message : in_flight_) {
        if (message.id != id) continue;
        if (message.is_status) {
            status_refusal_ = is_refused ? mosquitto_reason_string(reason) : "";
            has_delivered_status_ |= !is_refused;
        } else if (is_refused && message.topic != status_topic_) {
            refusal_ =
                fmt::format("it refused a message on {}: {}", message.topic, mosquitto_reason_string(reason));
            return;
        }
        message.is_confirmed = true;
    }
    for (; !in_flight_.empty() && in_flight_.front().is_confirmed; in_flight_.pop_front()) {
        confirmed_ = in_flight_.front().mark;
    }
}

void Session::check(int status) const {
    if (are_features_refused_) throw FeaturesRefused(refusal_);
    if (!refusal_.empty()) throw Error("{}", refusal_);
    if (status == MOSQ_ERR_SUCCESS) return;
    const std::string cause = library_error_.empty() ? mosquitto_strerror(status) : library_error_;
    if (!is_connected_ || status == MOSQ_ERR_KEEPALIVE) throw Error("{}", cause);
    // Under 3.1.1, a broker refuses by hanging up.
    if (!is_accepted_) {
        if (speaks_version_5_) throw Error("{}", cause);
        throw FeaturesRefused(cause);
    }
    if (speaks_version_5_ || in_flight_.empty()) throw HungUp(cause);
    throw HungUp(
        fmt::format("it hung up on {} bytes for {}, which may be above its largest packet or lack rights",
                    in_flight_.front().bytes, in_flight_.front().topic));
}

int Session::send(Message message, std::string_view payload) {
    if (in_flight_.empty()) last_answer_ = Clock::now();
    message.bytes = payload.size();
    const int status =
        mosquitto_publish(client_.get(), features_.has_qos_1 ? &message.id : nullptr, message.topic.c_str(),
                          static_cast<int>(payload.size()), payload.data(), features_.has_qos_1 ? 1 : 0,
                          features_.retains && message.topic == status_topic_);
    if (status != MOSQ_ERR_OVERSIZE_PACKET) in_flight_.push_back(std::move(message));
    return status;
}

void Session::publish(const std::string& topic, std::string_view payload, Seq mark) {
    const int status = send({topic, mark}, payload);
    if (status != MOSQ_ERR_OVERSIZE_PACKET) return check(status);
    throw Error("{} bytes for {} are above its largest packet", payload.size(), topic);
}

void Session::publish_status(std::string_view payload, Seq mark) {
    const int status = send({.topic = status_topic_, .mark = mark, .is_status = true}, payload);
    if (status != MOSQ_ERR_OVERSIZE_PACKET) return check(status);
    status_refusal_ = fmt::format("{} bytes are above its largest packet", payload.size());
    publish_state(running_status, mark);
}

void Session::publish_state(std::string_view payload, Seq mark) {
    publish(status_topic_, payload, mark);
}

std::size_t Session::pending_status_bytes() const {
    const auto status = std::ranges::find_if(in_flight_, &Message::is_status);
    return status == in_flight_.end() ? 0 : status->bytes;
}

// QoS 0 has no confirmations. But a broker answers every UNSUBSCRIBE, and by then has read all before it.
void Session::ask_for_receipt() {
    if (in_flight_.empty() || in_flight_.back().id != 0) return;
    int id = 0;
    check(mosquitto_unsubscribe(client_.get(), &id, status_topic_.c_str()));
    for (Message& message : in_flight_) {
        if (message.id == 0) message.id = id;
    }
}

// The library's own loop uses select(), which cannot take a busy daemon's high descriptors.
void Session::exchange(const Wakeup& wakeup) {
    ask_for_receipt();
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
