"""How the files that are read and written are named. Importing this loads no library."""

RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
PHOTO_SUFFIXES = RAW_SUFFIXES | {
    *(".avif", ".bmp", ".exr", ".hdr", ".heic", ".heif", ".hif", ".jfif", ".jpeg", ".jpg"),
    *(".png", ".tga", ".tif", ".tiff", ".webp"),
}
UNREAD_SUFFIXES = {".dds", ".gif", ".jp2", ".jxl", ".psd"}
"""Pictures that are not read, and that a folder run must therefore name."""

FLOAT_SUFFIXES = (".exr", ".tif", ".tiff", ".hdr")
OUTPUT_SUFFIXES = (".png", *FLOAT_SUFFIXES, ".jpg", ".jpeg", ".webp", ".tga", ".bmp")
DEEP_SUFFIXES = (".png", ".tif", ".tiff", ".exr")
OPAQUE_SUFFIXES = (".jpg", ".jpeg", ".hdr", ".bmp")
