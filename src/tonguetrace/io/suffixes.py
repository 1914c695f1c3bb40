"""The extensions by which files are found. A file that the user names is read whatever it is called."""

VIDEO_SUFFIXES = tuple(".mp4 .mov .m4v .mkv .webm .avi .mpeg .mpg .mts .m2ts .mxf .ogv .wmv".split())
# Lossless ones first: of several recordings of one take, the first is used.
AUDIO_SUFFIXES = (
    *".wav .flac .aif .aifc .aiff .au .bwf .caf .rf64 .sph .w64 .wv".split(),
    *".3gp .aac .ac3 .amr .m4a .m4b .mka .mp2 .mp3 .oga .ogg .opus .weba .wma".split(),
)
MEDIA_SUFFIXES = (*AUDIO_SUFFIXES, *VIDEO_SUFFIXES)
LABEL_SUFFIXES = (".TextGrid", ".eaf", ".lab", ".phn", ".wrd", ".align")
TRANSCRIPT_SUFFIXES = (".txt", ".lab", ".srt", ".vtt")
