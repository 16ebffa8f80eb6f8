/* GDCM's JPEG, JPEG-LS and JPEG 2000 decoders, for C. */
#include <cstring>
#include <sstream>

#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTransferSyntax.h>

#include "formats/dicom/helper/protocol.h"

static void describe(gdcm::ImageCodec &codec, const decode_request &request) {
    using gdcm::PhotometricInterpretation;
    const unsigned dimensions[3] = {request.columns, request.rows, 1};
    const auto narrow = [](uint32_t value) { return static_cast<unsigned short>(value); };
    codec.SetNumberOfDimensions(2);
    codec.SetDimensions(dimensions);
    codec.SetPlanarConfiguration(0);
    codec.SetPhotometricInterpretation(
        request.samples == 1 ? PhotometricInterpretation::MONOCHROME2
                             : PhotometricInterpretation::GetPIType(request.photometric));
    codec.SetPixelFormat(gdcm::PixelFormat(
        narrow(request.samples), narrow(request.bits_allocated), narrow(request.bits_stored),
        narrow(request.bits_stored - 1), narrow(request.is_signed)));
}

/* GDCM trusts the DICOM header, even where the compressed image has another size. That image may
 * have narrower samples than the header allocates: then `request` is changed to describe them. */
static decode_result fit_to_image(gdcm::ImageCodec &&codec, decode_request &request,
                                  const char *packed) {
    decode_request guess = request;
    if (request.codec == CODEC_JPEG && request.bits_allocated > 16) /* GDCM would abort */
        guess.bits_allocated = guess.bits_stored = 16;
    describe(codec, guess);
    std::istringstream stream(std::string(packed, request.packed_size));
    gdcm::TransferSyntax syntax;
    if (!codec.GetHeaderInfo(stream, syntax))
        return DECODE_CORRUPT;
    const gdcm::PixelFormat &format = codec.GetPixelFormat();
    const uint32_t bits = (format.GetBitsAllocated() + 7U) / 8 * 8;
    if (codec.GetDimensions()[0] != request.columns || codec.GetDimensions()[1] != request.rows ||
        format.GetSamplesPerPixel() != request.samples)
        return DECODE_OTHER_SHAPE;
    if ((bits == 8 || bits == 16) && bits < request.bits_allocated) {
        request.decoded_size /= request.bits_allocated / bits;
        request.bits_allocated = bits;
        request.bits_stored = format.GetBitsStored();
        request.is_signed = request.codec == CODEC_JPEG_2000 && format.GetPixelRepresentation();
    }
    return bits == request.bits_allocated ? DECODE_DONE : DECODE_OTHER_SHAPE;
}

template <typename Narrow>
static void widen(const char *from, size_t size, uint32_t bits, char *to) {
    for (size_t i = 0; i < size / sizeof(Narrow); i++) {
        Narrow value;
        std::memcpy(&value, from + i * sizeof value, sizeof value);
        const int32_t wide = value; /* NOLINT(bugprone-signed-char-misuse): it is a number */
        if (bits == 16)
            reinterpret_cast<int16_t *>(to)[i] = static_cast<int16_t>(wide);
        else
            reinterpret_cast<int32_t *>(to)[i] = wide;
    }
}

template <typename Codec>
static decode_result decode(decode_request request, const char *packed, char *decoded) {
    const uint32_t bits_wanted = request.bits_allocated;
    const decode_result shape = fit_to_image(Codec(), request, packed);
    if (shape != DECODE_DONE)
        return shape;
    gdcm::Fragment fragment;
    fragment.SetByteValue(packed, static_cast<uint32_t>(request.packed_size));
    gdcm::DataElement input(gdcm::Tag(0x7fe0, 0x0010)), output;
    input.SetValue(*new gdcm::SequenceOfFragments); /* which the element now owns */
    input.GetSequenceOfFragments()->AddFragment(fragment);

    Codec codec;
    describe(codec, request);
    const gdcm::ByteValue *bytes = codec.Decode(input, output) ? output.GetByteValue() : nullptr;
    if (!bytes || bytes->GetLength() < request.decoded_size)
        return DECODE_CORRUPT;
    const auto widen_8 = request.is_signed ? widen<int8_t> : widen<uint8_t>;
    const auto widen_16 = request.is_signed ? widen<int16_t> : widen<uint16_t>;
    if (request.bits_allocated == bits_wanted)
        std::memcpy(decoded, bytes->GetPointer(), request.decoded_size);
    else
        (request.bits_allocated == 8 ? widen_8 : widen_16)(
            bytes->GetPointer(), request.decoded_size, bits_wanted, decoded);
    return DECODE_DONE;
}

decode_result gdcm_decode(const decode_request *request, const char *packed, char *decoded) {
    try {
        if (request->codec == CODEC_JPEG)
            return decode<gdcm::JPEGCodec>(*request, packed, decoded);
        if (request->codec == CODEC_JPEG_LS)
            return decode<gdcm::JPEGLSCodec>(*request, packed, decoded);
        return decode<gdcm::JPEG2000Codec>(*request, packed, decoded);
    } catch (...) {
        return DECODE_CORRUPT;
    }
}
