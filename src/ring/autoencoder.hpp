#pragma once

#include <memory>
#include <vector>

#include "initial_state.hpp"

// Both autoencoders, and their layers. Rows are cells.
namespace guidesweep::ring {

/// What the layers of one network share. All parameters lie in one array, for Adam and for saving.
struct NetworkState {
  std::vector<float> parameters;
  std::vector<float> gradient;
  Random random{0};          ///< For the first weights, then for dropout.
  float weight_penalty = 0;  ///< On the sum of squared weights.
  bool training = false;
};

class Layer {
 public:
  virtual ~Layer() = default;

  /// The result stays valid until the next call.
  virtual const Matrix& forward(const Matrix& input) = 0;

  /// Given the last forward()'s input and the loss's gradient in its output, sets the gradient of the layer's
  /// parameters and returns the gradient in the input.
  virtual const Matrix& backward(const Matrix& input, const Matrix& gradient) = 0;
};

using LayerPtr = std::unique_ptr<Layer>;

/// Whether anything needs the gradient in a layer's input. For a layer that reads the data, nothing does.
enum class Reads { data, layer };

/// With these first weights, inputs × outputs; or with Glorot's random ones.
LayerPtr dense_layer(NetworkState& state, const Matrix& weights, Reads reads = Reads::layer);
LayerPtr dense_layer(NetworkState& state, Index inputs, Index outputs, Reads reads = Reads::layer);

LayerPtr batch_norm_layer(NetworkState& state, Index width);
LayerPtr dropout_layer(NetworkState& state, float share);
LayerPtr tanh_layer();
LayerPtr relu_layer();

/// The sum of two branches that read the same input.
LayerPtr sum_of(LayerPtr first, LayerPtr second);

class Chain final : public Layer {
 public:
  /// Appends a layer. One call each keeps their parameters in order, which a list of arguments would not.
  Chain& then(LayerPtr layer);

  const Matrix& forward(const Matrix& input) override;
  const Matrix& backward(const Matrix& input, const Matrix& gradient) override;

 private:
  std::vector<LayerPtr> layers_;
  std::vector<const Matrix*> inputs_;
};

/// Cyclum or the residual autoencoder. A deep encoder gives one coordinate x, and a linear one gives the
/// linear dimensions. A linear decoder reads those beside (cos x, sin x), or (x + cos²x, x + sin²x).
class Autoencoder {
 public:
  /// The linear dimensions start as the principal components with these loadings, dimensions × genes.
  Autoencoder(Method method, const Matrix& loadings, float dropout, const Random& random);
  Autoencoder(const Autoencoder&) = delete;  // The layers refer to the state.
  Autoencoder& operator=(const Autoencoder&) = delete;

  NetworkState& state() { return state_; }

  /// Cells × 1.
  const Matrix& coordinates(const Matrix& cells) { return encoder_.forward(cells); }

  /// The mean squared error of the reconstruction.
  float forward(const Matrix& cells);

  /// After forward(), sets the gradient of its error + the weight penalty + pull × mean (x - anchor)².
  void backward(const Matrix& cells, const Matrix& anchors, float pull);

 private:
  Method method_;
  NetworkState state_;
  Chain encoder_;
  LayerPtr linear_encoder_;  ///< Null without linear dimensions.
  LayerPtr decoder_;

  // Of the last forward().
  const Matrix* coordinates_ = nullptr;
  Matrix code_;
  Matrix slopes_;  ///< Of the code's first two columns in x.
  Matrix error_gradient_;
  Matrix coordinate_gradient_;
  Matrix linear_gradient_;
};

Fit fit_autoencoder(const Matrix& values, const InitialState& initial, const FitOptions& options,
                    const Random& random);

Positions place_by_autoencoder(const Ring& ring, const ConstMatrixView& values);

}  // namespace guidesweep::ring
