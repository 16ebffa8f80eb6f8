#include "formats/dicom/helper/gdcm_adapter.h"

#include <cstring>
#include <sstream>

#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTransferSyntax.h>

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

/* GDCM trusts the DICOM header, even where the compressed image has another size. */
static decode_result check_shape(gdcm::ImageCodec &&codec, const decode_request &request,
                                 const char *packed) {
    describe(codec, request);
    std::istringstream stream(std::string(packed, request.packed_size));
    gdcm::TransferSyntax syntax;
    if (!codec.GetHeaderInfo(stream, syntax))
        return DECODE_CORRUPT;
    const gdcm::PixelFormat &format = codec.GetPixelFormat();
    const bool same = codec.GetDimensions()[0] == request.columns &&
                      codec.GetDimensions()[1] == request.rows &&
                      format.GetSamplesPerPixel() == request.samples &&
                      (format.GetBitsAllocated() + 7U) / 8 == request.bits_allocated / 8;
    return same ? DECODE_DONE : DECODE_OTHER_SHAPE;
}

template <typename Codec>
static decode_result decode(const decode_request &request, const char *packed, char *decoded) {
    const decode_result shape = check_shape(Codec(), request, packed);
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
    std::memcpy(decoded, bytes->GetPointer(), request.decoded_size);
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
