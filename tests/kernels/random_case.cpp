#include "tests/kernels/random_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace oresight::test {

RandomCase::RandomCase(std::uint32_t seed, int most_pixels, std::optional<int> classes)
    : seed_(seed),
      classes_(classes),
      random_(seed),
      size_(draw_size(most_pixels)),
      model_(draw_model()),
      side_(one_in(classes ? 2 : 4) ? Side::back : Side::front),
      order_(one_in(3) ? ChannelOrder::rgb : ChannelOrder::bgr),
      stride_(size_.width * bytes_per_pixel + (one_in(2) ? between(1, 70) : 0)),
      is_bottom_up_(one_in(3)) {
    paint();
    if (std::min(size_.width, size_.height) >= 3 && one_in(3)) keep_mosaic();
}

// Each pixel keeps the one channel that its place in the pattern has. Most interpolated colours are then new,
// so the cube gets some of them.
void RandomCase::keep_mosaic() {
    const ImageView colour = inspection_at(bytes_.data()).frame;
    const BayerPattern pattern{between(0, 1), between(0, 1)};
    const int stride = size_.width + (one_in(2) ? between(1, 70) : 0);
    const int total = (size_.height - 1) * stride + size_.width;
    std::vector<std::uint8_t> mosaic(static_cast<std::size_t>(total));
    for (int y = 0; y < size_.height; ++y) {
        for (int x = 0; x < size_.width; ++x) {
            const Colour own = colour.colour_at(x, y);
            const int reds = (x % 2 == pattern.red_x ? 1 : 0) + (y % 2 == pattern.red_y ? 1 : 0);
            mosaic.begin()[(is_bottom_up_ ? size_.height - 1 - y : y) * stride + x] =
                std::array{own.blue, own.green, own.red}.begin()[reds];
        }
    }
    bytes_ = std::move(mosaic);
    stride_ = stride;
    order_ = ChannelOrder::bgr;
    bayer_ = pattern;
    list_colours_of(inspection_at(bytes_.data()).frame);
}

void RandomCase::list_colours_of(const ImageView& frame) {
    auto model = std::make_shared<Model>(*model_);
    for (int y = 0; y < size_.height; ++y) {
        for (int x = 0; x < size_.width; ++x) {
            const Colour colour = frame.colour_at(x, y);
            if (colour.green < listed_.front().green - 20 || one_in(8) || model->cube.contains(colour)) {
                continue;
            }
            model->cube.insert(colour);
            if (model->classes) model->classes->insert(colour, between(0, *classes_ - 1));
        }
    }
    model_ = model;
}

Inspection RandomCase::inspection_at(const std::uint8_t* start) const {
    ImageView frame{start, stride_, size_, order_, bayer_};
    if (is_bottom_up_) frame = frame.upside_down();
    return {model_, side_, frame};
}

std::string RandomCase::description() const {
    return fmt::format("seed {}: {}x{}, stride {}, step {}", seed_, size_.width, size_.height,
                       is_bottom_up_ ? -stride_ : stride_, model_->sampling.step);
}

int RandomCase::between(int least, int most) {
    return std::uniform_int_distribution(least, most)(random_);
}

Colour RandomCase::colour_near(Colour centre, int spread) {
    const auto near = [&](int value) {
        return static_cast<std::uint8_t>(std::clamp(value + between(-spread, spread), 0, 255));
    };
    return {near(centre.blue), near(centre.green), near(centre.red)};
}

Size RandomCase::draw_size(int most_pixels) {
    const auto draw_side = [this](int most) {
        constexpr std::array seams{8, 16, 32, 64, 128, 256, 2048, 4096};
        switch (between(0, 3)) {
            case 0: return between(1, 5);
            case 1: return std::min(most, seams.at(random_() % seams.size()) + between(-2, 2));
            default: return between(1, std::min(most, 700));
        }
    };
    const int first = draw_side(std::min(most_pixels / 5, max_frame_side));
    const int second = draw_side(std::max(most_pixels / first, 5));
    return one_in(3) ? Size{second, first} : Size{first, second};
}

/// Noise of any density, under a few rectangles that may touch the borders.
std::vector<std::uint8_t> RandomCase::draw_pattern(Size size) {
    constexpr std::array densities{0, 2, 30, 60, 90, 100};
    const int percent = densities.at(random_() % densities.size());
    std::vector<std::uint8_t> pattern(size.pixels());
    std::ranges::generate(pattern, [&] { return between(0, 99) < percent; });
    for (int rectangles = between(0, 12); rectangles > 0; --rectangles) {
        const int left = between(0, size.width - 1);
        const int top = between(0, size.height - 1);
        const int reach = one_in(2) ? 3 : max_frame_side;
        const int width = between(1, std::min(reach, size.width - left));
        const int height = between(1, std::min(reach, size.height - top));
        const bool is_set = !one_in(4);
        for (int y = top; y < top + height; ++y) {
            std::fill_n(pattern.begin() + (y * size.width + left), width, is_set);
        }
    }
    return pattern;
}

std::optional<Mask> RandomCase::draw_mask(int step) {
    if (one_in(2)) return std::nullopt;
    const Size size = one_in(5) ? Size{size_.width, 1} : one_in(2) ? size_ : grid_size(size_, step);
    return Mask(size, draw_pattern(size), step);
}

SharedModel RandomCase::draw_model() {
    const Colour centre = colour_near({128, 128, 128}, 140);
    const int spread = one_in(2) ? 3 : 90;
    for (int count = 0; count < 40; ++count) {
        listed_.push_back(colour_near(centre, spread));
        others_.push_back(colour_near(centre, one_in(2) ? spread + 1 : 255));
    }

    auto model = std::make_shared<Model>();
    if (one_in(150)) {
        for (std::uint32_t colour = 0; colour < ColourCube::all_colours; ++colour) {
            model->cube.insert(Colour::unpack(colour));
        }
    } else if (!one_in(25)) {
        for (const Colour colour : listed_) model->cube.insert(colour);
    }
    model->lists_cells = classes_.has_value();
    model->mirrors_back = one_in(2);
    if (classes_ > 1) {
        model->classes.emplace(*classes_);
        int next = 0;
        model->cube.for_each([&](Colour colour) { model->classes->insert(colour, next++ % *classes_); });
    }
    const int threshold = one_in(10) ? 255 * between(0, 1) : colour_near(centre, spread).green;
    model->sampling = {.channel = static_cast<Channel>(between(0, 2)),
                       .polarity = one_in(2) ? Polarity::above : Polarity::below,
                       .threshold = static_cast<std::uint8_t>(threshold),
                       .step = 1 << between(0, 3)};
    model->front_mask = draw_mask(model->sampling.step);
    model->back_mask = draw_mask(model->sampling.step);
    model->mask_sums = !one_in(4);
    if (one_in(5)) {
        model->prefilter = {one_in(2) ? FilterKind::box : FilterKind::gaussian, one_in(2) ? 3 : 5};
    }
    return model;
}

void RandomCase::paint() {
    const int last_row = (size_.height - 1) * stride_;
    const int total = last_row + size_.width * bytes_per_pixel;
    bytes_.resize(static_cast<std::size_t>(total));
    std::ranges::generate(bytes_, [this] { return static_cast<std::uint8_t>(random_()); });
    // A background that is plainly dark or bright is dismissed by its raw bytes.
    if (one_in(3)) {
        const std::uint8_t level = model_->sampling.polarity == Polarity::above ? 0 : 255;
        for (Colour& colour : others_) colour = colour_near({level, level, level}, 5);
    }
    const auto pattern = draw_pattern(size_);
    auto is_listed = pattern.begin();
    for (int y = 0; y < size_.height; ++y) {
        auto out = bytes_.begin() + (is_bottom_up_ ? last_row - y * stride_ : y * stride_);
        for (int x = 0; x < size_.width; ++x) {
            const auto& colours = *is_listed++ != 0 ? listed_ : others_;
            Colour colour = colours[random_() % colours.size()];
            if (order_ == ChannelOrder::rgb) colour = colour.with_red_and_blue_swapped();
            out = std::ranges::copy(std::array{colour.blue, colour.green, colour.red}, out).out;
        }
    }
}

}  // namespace oresight::test
