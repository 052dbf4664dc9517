//! A device for hosts that have none of their own.

use std::sync::{Arc, Mutex};

/// A device and its queue, with a record of whether it has been lost.
#[derive(Clone)]
pub struct Gpu {
    /// The adapter that it is on.
    pub adapter: wgpu::Adapter,
    /// It has timestamp queries if the adapter does.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    lost: Arc<Mutex<Option<String>>>,
}

/// Why there is no device, or no more.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    /// No driver answered.
    #[error(
        "no GPU adapter was found ({0})\nInstall your graphics card's Vulkan driver. Without a card, Debian and Ubuntu \
         have a software one: `sudo apt-get install libvulkan1 mesa-vulkan-drivers`, or run tools/setup.sh."
    )]
    NoAdapter(String),
    /// The adapter would not open a device.
    #[error("the adapter cannot give a device with the limits of core WebGPU: {0}")]
    NoDevice(String),
    /// The driver took the device away.
    #[error("the GPU device was lost: {0}")]
    Lost(String),
    /// Work did not finish in the time allowed.
    #[error("a frame did not finish within {0:?}; a shader may have an endless loop")]
    Hung(std::time::Duration),
}

impl Gpu {
    /// The best adapter, with the limits and features of core WebGPU: what runs on it runs anywhere.
    pub async fn new() -> Result<Self, GpuError> {
        Self::on(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None, false)
            .await
    }

    /// The best adapter of `instance` that can draw to `surface`. With `native`, the device has the adapter's own
    /// limits and those of its features that graphs can use.
    pub async fn on(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        native: bool,
    ) -> Result<Self, GpuError> {
        use wgpu::Features;
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter =
            instance.request_adapter(&options).await.map_err(|error| GpuError::NoAdapter(error.to_string()))?;
        let extras = Features::all_webgpu_mask()
            | Features::SUBGROUP
            | Features::SHADER_INT64
            | Features::SHADER_INT64_ATOMIC_ALL_OPS;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & if native { extras } else { Features::TIMESTAMP_QUERY },
            required_limits: if native { adapter.limits() } else { wgpu::Limits::default() },
            ..Default::default()
        };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| GpuError::NoDevice(error.to_string()))?;
        let lost = Arc::<Mutex<Option<String>>>::default();
        let report = lost.clone();
        device.set_device_lost_callback(move |reason, message| {
            *report.lock().unwrap() = Some(format!("{reason:?} {message}").trim().to_owned())
        });
        Ok(Self { adapter, device, queue, lost })
    }

    /// The adapter with its driver, as benchmarks should name it.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({:?}, {})", info.name, info.backend, format!("{} {}", info.driver, info.driver_info).trim())
    }

    /// Whether the CPU does the work.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// An error if the device has been lost.
    pub fn check(&self) -> Result<(), GpuError> {
        self.lost.lock().unwrap().clone().map_or(Ok(()), |reason| Err(GpuError::Lost(reason)))
    }

    /// Waits for a submission, or for all.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(
        &self,
        submission: Option<wgpu::SubmissionIndex>,
        timeout: std::time::Duration,
    ) -> Result<(), GpuError> {
        // wgpu panics when it finds, in polling, that the device is gone.
        let polled = super::job::catch(|| {
            self.device.poll(wgpu::PollType::Wait { submission_index: submission, timeout: Some(timeout) })
        });
        self.check()?;
        match polled.map_err(GpuError::Lost)? {
            Err(wgpu::PollError::Timeout) => Err(GpuError::Hung(timeout)),
            other => other.map(drop).map_err(|error| GpuError::Lost(error.to_string())),
        }
    }
}

/// wgpu has no way to ask, and keeps its one callback for the host; but a lost device makes only invalid buffers.
pub(super) fn is_lost(device: &wgpu::Device) -> bool {
    let (size, usage) = (wgpu::MAP_ALIGNMENT, wgpu::BufferUsages::MAP_WRITE);
    let probe = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: true });
    probe.get_mapped_range(..).is_err()
}

/// Runs `work`, and gives what wgpu has to say against it.
pub(super) fn scoped<T, F: FnOnce() -> T>(
    device: &wgpu::Device,
    work: F,
) -> (T, impl Future<Output = Option<String>> + use<T, F>) {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let [first, second, third] = [Internal, OutOfMemory, Validation].map(|filter| device.push_error_scope(filter));
    let result = work();
    let (validation, memory, internal) = (third.pop(), second.pop(), first.pop());
    let verdict = async {
        let error = memory.await.or(internal.await).or(validation.await)?.to_string();
        Some(
            error
                .lines()
                .map(str::trim)
                .filter(|line| !matches!(*line, "" | "Caused by:" | "Validation Error"))
                .collect::<Vec<_>>()
                .join("; "),
        )
    };
    (result, verdict)
}
