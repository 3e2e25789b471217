// Every parser that the project wrote, for libFuzzer. FUZZ_TARGET names one, as does a folder in seeds/.
#include <cassert>
#include <cstring>
#include <sstream>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/json.hpp"
#include "service/base/scratch_folder.hpp"
#include "service/codec/image_header.hpp"
#include "service/daemon/config.hpp"
#include "service/outlets/modbus/request.hpp"
#include "service/outlets/results/conversation.hpp"
#include "service/outlets/web/request.hpp"
#include "service/pieces/frame_pieces.hpp"
#include "service/recipe/cube_file.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "service/recipe/recipe_writer.hpp"
#include "service/simulation/simulated_board.hpp"
#include "service/simulation/synthetic_feed.hpp"
#include "service/sources/socket/frame_header.hpp"
#include "service/store/journal.hpp"
#include "service/teach/labelme.hpp"

namespace oresight {
namespace {

Path as_file(const char* name, std::string_view content) {
    static const ScratchFolder folder;
    write_file(folder / name, content);
    return folder / name;
}

/// The sanitizer sees the ends of this memory, and not those of whole pages.
HostMemory allocate_exactly(std::size_t bytes) {
    const auto memory = std::make_shared<std::vector<std::uint8_t>>(bytes);
    return {memory, memory->data()};
}

std::unique_ptr<Inspector> make_inspector() {
    static const auto backend = make_cpu_backend(1);
    return backend->make_inspector();
}

void inspect(const Payload& payload) {
    static const auto model = std::make_shared<Model>();
    const Picture picture = decode(payload, {SingleChannel::bayer_rg, 12}, allocate_exactly);
    const ImageView& view = picture.view;
    const volatile Colour corner = view.colour_at(view.size.width - 1, view.size.height - 1);
    static_cast<void>(corner.red);
    make_inspector()->inspect({model, Side::front, view});
}

void frame_header(Bytes input) {
    FrameHeader header;
    if (input.size() < sizeof header) return;
    std::memcpy(&header, input.data(), sizeof header);
    require_legible(header);
    Payload payload = checked_layout(header);
    if (header.payload_bytes > megabyte || payload.format == PayloadFormat::image_file) return;
    const std::vector<std::uint8_t> pixels(header.payload_bytes);
    payload.bytes = pixels;
    inspect(payload);
}

void image(Bytes input) {
    const ImageHeader header = read_header(ImageBytes(input));
    if (header.plain_rows || header.size.pixels() <= megabyte) inspect({.bytes = input});
    if (header.size.pixels() <= megabyte) decode_mask(input);
}

void requests(Bytes input) {
    static const ScratchFolder state;
    static const Journal journal(state.path());
    Feed feed(5, {2, megabyte});
    for (const Seq seq : {6, 7, 9}) {
        const SharedRecord record =
            std::make_shared<Record>(Record{seq, feed.newest(), {}, "main", "7", R"({"seq":1})"});
        feed.publish({&record, 1});
    }
    FeedReader reader(feed, state.path());
    const Conversation::Status status = [] { return "{}"; };
    Conversation conversation(reader, status);
    const auto drain = [&] {
        for (std::string lines = conversation.next_output(); !lines.empty();
             lines = conversation.next_output()) {
            assert(lines.ends_with('\n') && Json::accept(lines.substr(0, lines.find('\n'))));
        }
    };
    for (std::string_view rest = text_of(input); !rest.empty();
         rest.remove_prefix(std::min<std::size_t>(rest.size(), 37))) {
        assert(conversation.wants_input());
        conversation.receive(rest.substr(0, 37));
        drain();
    }
    conversation.end_input();
    drain();
}

void modbus_request(Bytes input) try {
    if (input.size() < modbus::header_bytes) return;
    const auto bytes = modbus::body_bytes(input);
    if (!bytes || input.size() < modbus::header_bytes + *bytes) return;
    const modbus::Request request = modbus::parse_request(input.first(modbus::header_bytes + *bytes));
    assert(request.values.size() == request.write.count && request.read.count <= 125);
} catch (const modbus::Refused& refused) {
    assert(refused.code > 0);
}

void http_request(Bytes input) try {
    const std::string_view text = text_of(input);
    const std::size_t space = text.find(' ');
    const web::Request request = web::Request::parse(text.substr(0, space));
    web::require_own_page({text.substr(space + 1), request.text("origin")}, {});
    std::ignore = request.number("limit");
    std::ignore = to_iso(parse_iso(request.text("from")));
} catch (const web::Refused& refused) {
    assert(Json::accept(refused.reply().body));
}

void cube(Bytes input) {
    CubeColumns columns;
    if (input.size() % 2 == 1) columns.order = ChannelOrder::rgb;
    if (text_of(input).find("class") != std::string_view::npos) columns.where["class"] = "ore";
    if (text_of(input).find("kind") != std::string_view::npos) columns.classes = "kind";
    assert(read_cube(as_file("tried.csv", text_of(input)), columns).cube.count() > 0);
}

/// Whatever loads can be saved, and then loads as the same recipe.
void recipe(Bytes input) {
    static const std::array files{as_file("cube.csv", "r,g,b\n1,2,3"),
                                  as_file("classes.csv", "r,g,b,class\n1,2,3,\"a, b\"\n4,5,6,no"),
                                  as_file("mask.pgm", "P5 2 1 255 \xff\xff"),
                                  as_file("baseline.yaml", "front: {pieces: {low: 1, high: 2}}")};
    static const ScratchFolder saved;
    const Recipe loaded = read_recipe(as_file("tried.yaml", text_of(input))).recipe;
    [&]() noexcept {
        save_recipe(loaded, saved.path());
        assert(read_recipe(saved / "recipe.yaml").recipe.hash == loaded.hash);
    }();
}

/// Whatever loads can judge a pair.
void taught_model(Bytes input) {
    static const std::array files{as_file("background.png", "P5 1 1 255 \x08"),
                                  as_file("back_background.png", "P5 1 1 255 \x08"),
                                  as_file("taught.yaml", "model: model.json\npieces: {back: mirrored}")};
    as_file("model.json", text_of(input));
    const Recipe recipe = read_recipe(files.back()).recipe;
    constexpr Size size{176, 176};
    std::vector<std::uint8_t> pixels(size.pixels() * bytes_per_pixel);
    Each<Side, Inspected> inspected;
    for (const Side side : both_sides) {
        SyntheticFeed({.size = size}).draw(1, side, pixels);
        const Payload payload{.bytes = pixels,
                              .format = PayloadFormat::bgr8,
                              .size = size,
                              .stride = std::size_t{size.width} * bytes_per_pixel};
        const Picture lit = relit_for(recipe, side, decode(payload, {}, {}), allocate_exactly).picture;
        inspected[side] = {make_inspector()->inspect({recipe.model, side, lit.view})};
    }
    judge_frame(recipe, size, inspected[Side::front], inspected[Side::back]);
}

/// Datagrams a millisecond apart, each after a byte with its length.
void board_requests(Bytes input) {
    ValveLog valves(4);
    BoardFirmware board(valves, 0.001);
    for (Clock::time_point now; !input.empty(); now += Milliseconds(1)) {
        const Bytes datagram = input.subspan(1, std::min<std::size_t>(input.front(), input.size() - 1));
        board.answer(datagram, now);
        input = input.subspan(1 + datagram.size());
    }
}

void config(Bytes input) {
    assert(!read_config(as_file("tried.yaml", text_of(input))).lanes.empty());
}

void labels(Bytes input) {
    for (const auto& [frame, own] : teach::read_saved_labels(as_file("labels.json", text_of(input)))) {
        cv::Mat cells = cv::Mat::zeros(16, 16, CV_8U);
        for (const teach::Polygon& polygon : own.polygons) polygon.draw(cells, 4, 1);
    }
}

void report_span(Bytes input) {
    static const shifts::Calendar calendar({.time_zone = "Europe/Oslo"});
    std::istringstream lines{std::string(text_of(input))};
    shifts::Wanted wanted;
    for (std::string* field : {&wanted.shift, &wanted.day, &wanted.from, &wanted.to}) {
        std::getline(lines, *field);
    }
    const shifts::Span span = calendar.span_of(wanted, parse_iso("2027-10-31T01:30Z"));
    assert(span.from < span.to && calendar.shift_at(span.from).to > span.from);
}

}  // namespace
}  // namespace oresight

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace oresight;
    static const auto target = std::map<std::string, void (*)(Bytes)>{
        {"frame_header", frame_header},
        {"image", image},
        {"requests", requests},
        {"modbus", modbus_request},
        {"http", http_request},
        {"cube", cube},
        {"recipe", recipe},
        {"model", taught_model},
        {"board", board_requests},
        {"labels", labels},
        {"report_span", report_span},
        {"config", config}}.at(std::getenv("FUZZ_TARGET"));
    try {
        target({data, size});
    } catch (const Error&) {
        return 0;  // a refusal that names its cause; any other exception is a finding
    }
    return 0;
}
