package importer

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"
)

// File is an export or a site file. Its name serves only in messages and in the journal.
type File struct {
	Name string
	Data []byte
}

// ReadFile reads a file from disk, up to MaxFileBytes.
func ReadFile(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return File{}, err
	}
	data, err := readLimited(file, info.Size())
	if errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%s: the file %w", path, err)
	}
	return File{path, data}, err
}

// readLimited does not trust size, which is 0 for a pipe; it only saves growing the buffer.
func readLimited(source io.Reader, size int64) ([]byte, error) {
	if size < 0 || size > MaxFileBytes {
		return nil, errTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	read, err := buffer.ReadFrom(io.LimitReader(source, MaxFileBytes+1))
	if read > MaxFileBytes {
		return nil, errTooLarge
	}
	return buffer.Bytes(), err
}

func isZIP(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

// unzip returns the one file of a ZIP, and its date if it has one.
func unzip(data []byte) (content []byte, date time.Time, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, date, fmt.Errorf("the ZIP is cut off or damaged: its directory, which ends the file at byte %d, cannot be read: %w", len(data), err)
	}
	var files []*zip.File
	for _, file := range archive.File {
		// macOS adds hidden files to what it zips.
		if !file.FileInfo().IsDir() && !strings.HasPrefix(path.Base(file.Name), ".") {
			files = append(files, file)
		}
	}
	if len(files) != 1 {
		return nil, date, fmt.Errorf("the ZIP holds %d files, and a QIE export holds one", len(files))
	}
	content, err = unpack(files[0])
	if err != nil {
		return nil, date, fmt.Errorf("%q in the ZIP %w", files[0].Name, err)
	}
	// ZIP's calendar begins in 1980, which is what programs write when they have no date.
	if files[0].Modified.Year() > 1980 {
		date = files[0].Modified.UTC()
	}
	return content, date, nil
}

func unpack(file *zip.File) ([]byte, error) {
	const encryptedFlag = 1
	if file.Flags&encryptedFlag != 0 {
		return nil, errors.New("is protected by a password: unzip it and import the XML")
	}
	reader, err := file.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot be unpacked: %w", err)
	}
	defer reader.Close()
	content, err := readLimited(reader, int64(file.UncompressedSize64))
	if err != nil && !errors.Is(err, errTooLarge) {
		err = fmt.Errorf("is damaged: %w", err)
	}
	return content, err
}

func unpackedSize(files []File) (total int) {
	for _, file := range files {
		size := uint64(len(file.Data))
		if isZIP(file.Data) {
			if archive, err := zip.NewReader(bytes.NewReader(file.Data), int64(size)); err == nil {
				for _, entry := range archive.File {
					size = max(size, entry.UncompressedSize64)
				}
			}
		}
		total += int(min(size, MaxFileBytes))
	}
	return total
}
