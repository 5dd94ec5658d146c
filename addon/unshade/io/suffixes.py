"""How the files that are read are named. Importing this loads no library."""

RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
PHOTO_SUFFIXES = RAW_SUFFIXES | {
    *(".avif", ".bmp", ".exr", ".hdr", ".heic", ".heif", ".hif", ".jfif", ".jpeg", ".jpg"),
    *(".png", ".tga", ".tif", ".tiff", ".webp"),
}
